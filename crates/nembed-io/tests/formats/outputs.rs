use std::fs;
use std::io::Write;

use nembed::Map;
use nembed_io::{
    Access, AtomicFile, Column, MapWriter, check_map_output, read, read_map, write_atomic, write_map,
    write_table,
};

use crate::support::*;

const TABLE: &str = "name,a,b,type\np,1,0,=1+1\nq,0,4,\"</script>, \"\"a & b\"\"\"\nr,5,6,细胞\n";

fn map(dims: usize) -> Map {
    Map::from_fn(3, dims, |row, col| 0.1 * row as f32 - col as f32)
}

#[test]
fn csv_has_its_header_and_runs_no_formula() {
    let folder = Folder::new();
    let path = folder.path("map.csv");
    write_map(
        Some(&path),
        "psne",
        &map(2),
        &load(TABLE),
        &[Column::numbers("x", vec![-1.0, f64::NAN, 0.25])],
    )
    .unwrap();
    let expected = "sample,x,y,type,x_2,name\np,0,-1,'=1+1,-1,p\nq,0.1,-0.9,\"</script>, \"\"a & b\"\"\",,q\nr,0.2,-0.8,细胞,0.25,r\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    let path = folder.path("table.tsv");
    write_table(
        Some(&path),
        &[Column::text("@name", strings(["-2", "-2+3", "+cmd"])), Column::numbers("n", vec![1.0; 3])],
        Access::default(),
    )
    .unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "'@name\tn\n-2\t1\n'-2+3\t1\n'+cmd\t1\n");
}

#[test]
fn a_map_comes_back_from_every_format_written_whole_or_in_chunks() {
    let (folder, dataset) = (Folder::new(), load(TABLE));
    for (extension, dims, chunks) in ["csv", "TSV", "npy", "parquet", "h5ad"]
        .iter()
        .flat_map(|&kind| [(kind, 1, 1), (kind, 3, 2), (kind, 5, 1)])
    {
        let path = folder.path(&format!("map.{extension}"));
        let mut writer = MapWriter::create(Some(&path), "tsne", Access::default()).unwrap();
        (0..chunks).for_each(|_| {
            writer.write(&map(dims), &dataset, &[Column::numbers("novelty", vec![0.5; 3])]).unwrap()
        });
        writer.finish().unwrap();
        let back = read_map(&path, &Default::default()).unwrap();
        assert_eq!(
            back.data.whole().unwrap().to_matrix().values(),
            map(dims).values().repeat(chunks),
            "{extension}"
        );
        if extension != "npy" {
            assert_eq!(
                (&label(&back, "type")[..3], &*label(&back, "novelty")[0]),
                (&label(&dataset, "type")[..], "0.5")
            );
            assert_eq!(back.sample_names.unwrap()[3 * chunks - 1], "r");
        }
    }
}

#[test]
fn the_column_that_names_the_samples_keeps_its_heading_and_its_values() {
    let folder = Folder::new();
    let inputs = ["a.csv", "b.csv"].map(|name| folder.file(name, "id,a,b\np,1,0\nq,0,4\n"));
    let dataset = read(&inputs, &Default::default()).unwrap().select_samples(&[0, 1, 3]).unwrap();
    for extension in ["csv", "parquet", "h5ad", "zarr", "fcs"] {
        let path = folder.path(&format!("map.{extension}"));
        write_map(Some(&path), "umap", &map(2), &dataset, &[]).unwrap();
        assert_eq!(
            label(&read_map(&path, &Default::default()).unwrap(), "id"),
            ["p", "q", "q"],
            "{extension}"
        );
    }
    assert!(fs::read_to_string(folder.path("map.csv")).unwrap().starts_with("sample,x,y,file,id\na_p,"));
}

#[test]
fn maps_of_other_tools_are_read() {
    let folder = Folder::new();
    for text in [
        "1.5 2\n3 4\n",
        "\"\",\"n\",\"UMAP_1\",\"UMAP_2\"\n\"c1\",9,1.5,2\n\"c2\",9,3,4\n",
        "cluster,Y,X\n0,2,1.5\n0,4,3\n",
    ] {
        assert_eq!(
            rows(&read_map(&folder.file("map.txt", text), &Default::default()).unwrap()),
            [[1.5, 2.0], [3.0, 4.0]],
            "{text}"
        );
    }
}

#[test]
fn an_h5ad_holds_the_data_and_keeps_its_earlier_maps() {
    let folder = Folder::new();
    let path = [folder.path("out.h5ad")];
    let sparse = "%%MatrixMarket matrix coordinate real general\n3 2 4\n1 1 1\n2 2 4\n3 1 5\n3 2 6\n";
    for input in [TABLE, sparse] {
        write_map(Some(&path[0]), "umap", &map(2), &load(input), &[]).unwrap();
        let dataset = read(&path, &Default::default()).unwrap();
        assert_eq!(rows(&dataset), rows(&load(TABLE)));
        check_map_output(&path[0], &path).unwrap();
        let notes = write_map(
            Some(&path[0]),
            "umap",
            &map(3),
            &dataset,
            &[Column::text("a/b", strings(["u", "", "v"]))],
        )
        .unwrap();
        assert!(notes[0].contains("X_umap_2"));
        let latest = read_map(&path[0], &Default::default()).unwrap();
        assert_eq!(
            (label(&latest, "a_b"), latest.data.into_whole().unwrap()),
            (strings(["u", "", "v"]), map(3).into())
        );
        assert_eq!(
            read_map(&path[0], &options(|options| options.layer = Some("umap".into())))
                .unwrap()
                .data
                .into_whole()
                .unwrap(),
            map(2).into()
        );
    }
}

#[test]
fn bad_paths_are_found_before_the_work() {
    let folder = Folder::new();
    let input = [folder.file("in.csv", TABLE)];
    assert_says(check_map_output(&folder.path("no/map.csv"), &input), &["does not exist"]);
    assert_says(check_map_output(&folder.path("map.xlsx"), &input), &["csv, tsv, npy, parquet, h5ad"]);
    assert_says(check_map_output(&folder.path("./in.csv"), &input), &["is an input"]);
    check_map_output(&folder.path("map.csv"), &input).unwrap();
    assert_eq!(folder.count(), 1);
}

#[test]
fn an_existing_file_stays_whole_until_the_commit() {
    let folder = Folder::new();
    let path = folder.file("map.csv", "old");
    let mut file = AtomicFile::create(&path, Access::default()).unwrap();
    file.write_all(&vec![b'x'; 1 << 20]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    drop(file);
    assert!(
        write_map(Some(&path), "psne", &map(2), &load(TABLE), &[Column::numbers("short", vec![])]).is_err()
    );
    assert_eq!((fs::read(&path).unwrap(), folder.count()), (b"old".to_vec(), 1));
    write_atomic(&path, b"new", Access::default()).unwrap();
    assert_eq!((fs::read(&path).unwrap(), folder.count()), (b"new".to_vec(), 1));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_a_private_file_stays_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let (target, link) = (folder.file("target.csv", "old"), folder.path("link.csv"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    write_atomic(&link, b"new", Access::default()).unwrap();
    assert_eq!(
        (fs::read(&target).unwrap(), target.metadata().unwrap().permissions().mode() & 0o777),
        (b"new".to_vec(), 0o600)
    );
}
