//! Joining files to the samples, filling empty cells, and choosing samples.

use crate::support::*;

const QUICK: &str = "umap --n-epochs 5";

/// A labels table of the first 90 cells in falling order, with each name spelled by `name`.
fn types(name: impl Fn(usize) -> String) -> String {
    let rows = (0..90).rev().map(|cell| format!("{},kind{}\n", name(cell), cell % 3));
    format!("barcode,type\n{}", String::from_iter(rows))
}

#[test]
fn a_table_with_names_is_joined_by_them_or_refused() {
    let folder = Folder::new();
    for name in [|cell| format!("c{cell}"), |cell| format!("C{cell}"), |cell| format!("donor1_c{cell}.1")] {
        folder.write("types.csv", &types(name));
        let map = folder.run(&format!("{QUICK} cells.csv --labels types.csv")).out;
        assert_eq!(column(&map, "type"), column(&map, "kind"));
    }
    folder.write("types.csv", &types(|cell| format!("cell{cell}")));
    let refusal = folder.refuses("umap cells.csv --labels types.csv", "types.csv: ").err;
    assert!(refusal.contains("\"cell89\"") && refusal.contains("\"c0\""), "{refusal}");
}

#[test]
fn labels_for_some_samples_or_for_the_other_side_say_so() {
    let folder = Folder::new();
    folder.write("some.csv", "cell,type\nc7,T\nc2,B\n");
    let Printed { out, err } = folder.run(&format!("{QUICK} cells.csv --labels some.csv"));
    assert_eq!(column(&out, "type")[..8], ["", "", "B", "", "", "", "", "T"]);
    assert!(err.contains("gives no type for 88 of the samples"), "{err}");
    folder.write("genes.txt", &"u\nv\n".repeat(GENES / 2));
    folder.refuses("umap cells.csv --labels genes.txt", "--samples columns");
    folder.write("short.txt", "u\nv\nu\n");
    folder.refuses("umap cells.csv --labels short.txt", "3 rows for 90 samples");
}

#[test]
fn a_start_or_a_map_under_other_names_is_refused() {
    let folder = Folder::new();
    let map = folder.run(&format!("{QUICK} cells.csv")).out;
    folder.write("other.csv", &map.replace("\nc", "\nd"));
    folder.write("part.csv", &String::from_iter(map.split_inclusive('\n').take(80)));
    for line in ["tsne cells.csv --init", "score cells.csv"] {
        folder.refuses(&format!("{line} other.csv"), "such as \"d0\" and the samples such as \"c0\"");
        folder.refuses(&format!("{line} part.csv"), "lacks 11 of the 90 samples, such as \"c79\"");
    }
}

#[test]
fn a_few_empty_cells_are_filled_with_the_median_and_many_are_refused() {
    let folder = Folder::new();
    let table = folder.text("cells.csv");
    let with = |cell: &'static str, is_gap: &dyn Fn(usize, usize) -> bool| {
        edited(&table, |row, cells| {
            (1..=GENES).filter(|&col| row > 0 && is_gap(row, col)).for_each(|col| cells[col] = cell)
        })
    };
    let is_gap = |row, col| col == 4 && [3, 8].contains(&row);
    folder.write("gaps.csv", &with("NA", &is_gap));
    let mut others = numbers(&table, "gene3");
    others.remove(7);
    others.remove(2);
    others.sort_by(f64::total_cmp);
    folder.write("filled.csv", &with(others[43].to_string().leak(), &is_gap));

    let place = "2 values, in feature \"gene3\" (2) of samples \"c2\", \"c7\"";
    assert!(folder.run("info gaps.csv").out.contains(place));
    assert_eq!(folder.json("info gaps.csv")["missing_by_sample"], serde_json::json!({"c2": 1, "c7": 1}));
    let Printed { out, err } = folder.run("psne gaps.csv --save-model model");
    assert!(err.contains(place) && err.contains("median"), "{err}");
    assert_eq!(out, folder.run("psne filled.csv").out);
    assert_eq!(positions(&folder.run("transform model gaps.csv").out), positions(&out));

    folder.write("column.csv", &with("", &|row, col| col == 4 && row > 30));
    let Printed { out, err } = folder.run("psne column.csv --save-model narrow");
    assert!(err.contains("which over half of the samples lack: \"gene3\""), "{err}");
    assert_eq!(out, folder.run("psne column.csv --drop gene3").out);
    assert_eq!(positions(&folder.run("transform narrow column.csv").out), positions(&out));
    folder.write("third.csv", &with("", &|row, col| (row + col) % 3 == 0));
    folder.refuses("psne third.csv", "over a quarter of the table is missing");
    folder.write("row.csv", &with("", &|row, col| row == 5 && col > 3));
    folder.refuses("psne row.csv", "sample \"c4\" is mostly empty");
    folder.refuses("transform model row.csv", "sample \"c4\" is mostly empty");
}

#[test]
fn chosen_samples_give_the_map_of_a_file_that_has_only_them() {
    let folder = Folder::new();
    let table = folder.text("cells.csv");
    folder.write(
        "two.csv",
        &String::from_iter(table.split_inclusive('\n').filter(|line| !line.contains("kind1"))),
    );
    let expected = folder.run(&format!("{QUICK} two.csv")).out;
    folder.write("lasso.csv", &expected);
    folder.write(
        "names.txt",
        &String::from_iter(column(&expected, "sample").iter().rev().map(|name| format!("{name}\n"))),
    );
    for choice in ["--where kind=kind2,kind0", "--keep lasso.csv", "--keep names.txt"] {
        assert_eq!(folder.run(&format!("{QUICK} cells.csv {choice}")).out, expected, "{choice}");
    }
    folder.refuses("umap cells.csv --where kind=kind7", "\"kind0\", \"kind1\", \"kind2\"");
    folder.refuses("umap cells.csv --where type=T", "the labels are kind");
    folder.refuses("umap cells.csv --where kind=kind1 --keep names.txt", "none of the 90 samples");
}

#[test]
fn samples_without_names_are_kept_by_their_rows() {
    let folder = Folder::new();
    folder.write("bare.csv", &edited(&folder.text("cells.csv"), |_, cells| drop(cells.drain(..1))));
    let expected = folder.run(&format!("{QUICK} bare.csv --where kind=kind1")).out;
    assert_eq!(column(&expected, "sample")[..3], ["1", "4", "7"]);
    folder.write("lasso.csv", &expected);
    folder.write("rows.txt", &column(&expected, "sample").join("\n"));
    for file in ["lasso.csv", "rows.txt"] {
        assert_eq!(folder.run(&format!("{QUICK} bare.csv --keep {file}")).out, expected, "{file}");
    }
    folder.write("names.txt", "c1\nc4\nc7\n");
    folder.refuses("umap bare.csv --keep names.txt", "must list their rows");
}

#[test]
fn a_subsample_takes_as_many_of_each_input_in_their_order() {
    let folder = Folder::new();
    folder.write("more.csv", &cells(400, 3, 2).replace("\nc", "\nd"));
    folder.write("few.csv", &cells(12, 3, 3).replace("\nc", "\ne"));
    let drawn =
        |seed| folder.run(&format!("{QUICK} cells.csv more.csv few.csv --subsample 40 --seed {seed}")).out;
    let map = drawn(1);
    let names: Vec<(&str, usize)> =
        column(&map, "sample").iter().map(|name| (&name[..1], name[1..].parse().unwrap())).collect();
    assert!(names.is_sorted());
    assert_eq!(
        ["c", "d", "e"].map(|input| names.iter().filter(|name| name.0 == input).count()),
        [40, 40, 12]
    );
    assert_eq!(map, drawn(1));
    assert_ne!(column(&map, "sample"), column(&drawn(2), "sample"));
}

#[test]
fn a_table_of_the_map_can_have_the_features() {
    let folder = Folder::new();
    let map = folder.run(&format!("{QUICK} cells.csv --with-features yes")).out;
    assert_eq!(numbers(&map, "gene5"), numbers(&folder.text("cells.csv"), "gene5"));
}

#[cfg(unix)]
#[test]
fn outputs_are_no_more_readable_than_any_file_that_was_read() {
    use std::os::unix::fs::PermissionsExt;
    for private in ["cells.csv", "types.csv"] {
        let folder = Folder::new();
        folder.write("types.csv", &types(|cell| format!("c{cell}")));
        std::fs::set_permissions(folder.path(private), PermissionsExt::from_mode(0o600)).unwrap();
        folder.run(&format!(
            "{QUICK} cells.csv --labels types.csv -o map.csv --plot map.html --save-model model"
        ));
        folder.write("new.csv", &cells(20, 3, 2));
        folder.run("transform model new.csv -o placed.csv --plot placed.html");
        folder.run("explain cells.csv --labels types.csv -o markers.csv");
        for output in ["map.csv", "map.html", "model", "placed.csv", "placed.html", "markers.csv"] {
            assert_eq!(folder.path(output).metadata().unwrap().permissions().mode() & 0o077, 0, "{output}");
        }
    }
}
