//! What becomes of each column of a table.

use nembed_io::{Categories, Content, Orientation, ReadOptions, Values, read, read_chunks};

use crate::support::*;

const ROWS: usize = 12;

/// Some cells of a row, from its number.
type Cells = fn(usize) -> String;

/// A table of `header` and the lines that `line` makes of the row numbers.
fn table(header: &str, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..ROWS).map(line).collect::<Vec<_>>().join("\n"))
}

#[test]
fn what_describes_the_rows_is_a_label_and_no_feature() {
    let columns: [(&str, Cells); 12] = [
        ("tweet", |row| (3_378_146_800_001_100_001 + row as u64).to_string()),
        ("hash", |row| (u64::MAX - row as u64).to_string()),
        ("key", |row| format!("1234567890123456789012{row:02}")),
        ("time", |row| (1_700_000_000_000 + 999 * row as u64).to_string()),
        ("zip", |row| format!("0{}", 2100 + row % 3)),
        ("id", |row| (907 - 13 * row).to_string()),
        ("EntityID", |row| (row % 3).to_string()),
        ("ImageNumber", |row| (row / 4).to_string()),
        ("Cell No.", |row| (7 * row).to_string()),
        ("Entrez_Gene", |row| (5 * row).to_string()),
        ("Subject", |row| (row / 3).to_string()),
        ("order", |row| (row + 1).to_string()),
    ];
    for (name, value) in columns {
        let dataset =
            load(table(&format!("title,a,{name},b"), |row| format!("t{row},0.5,{},{}", value(row), row % 5)));
        assert_eq!(dataset.feature_names, Some(strings(["a", "b"])), "{name}");
        assert_eq!(label(&dataset, name), Vec::from_iter((0..ROWS).map(value)));
        assert_eq!(dataset.sample_names.unwrap()[1], "t1");
    }
}

#[test]
fn an_id_names_the_samples_rather_than_a_sentence() {
    let dataset = load(table("id,text,a,b", |row| format!("{},the story of {row},0.5,1", 90 - row)));
    assert_eq!((&*label(&dataset, "text")[1], &*dataset.sample_names.unwrap()[1]), ("the story of 1", "89"));
}

#[test]
fn measurements_with_such_names_stay_features() {
    let names = "sepal_length,length,start,end,cell_number,copy_number,BID,ID1,mass index,population";
    let dataset = load(table(names, |row| {
        format!("{}{}", format!("{},", row % 5).repeat(9), 7u64.pow(row as u32 + 4))
    }));
    assert_eq!(dataset.feature_names.unwrap().join(","), names);
    assert_eq!(load(table("region,size,patient", |row| format!("r{row},{},2", row % 3))).data.cols(), 2);
    let vast = load(table("a,b", |row| format!("{0}00000000000000000000,{0}50000000000000000000", row + 1)));
    assert_eq!(rows(&vast)[0], [1e20, 1.5e20]);
}

#[test]
fn places_in_a_genome_are_neither_samples_nor_features() {
    let annotations: [(&str, Cells); 6] = [
        ("Gene\tChr\tStart\tEnd\tStrand\tLength", |row| {
            format!("g{row}\tchr1\t{0}1\t{0}900\t+\t9{row}", row + 1)
        }),
        ("GeneID\tChr\tStart\tEnd", |row| format!("{}\t1\t{1}1\t{1}900", 500 - 7 * row, row + 1)),
        ("target_id\tlength\teff_length", |row| format!("g{row}\t9{row}\t7{row}.5")),
        ("name\tchrom\tchromStart\tchromEnd", |row| format!("g{row}\tchr2\t{0}1\t{0}900", row + 1)),
        ("snp\tCHR\tPOS", |row| format!("g{row}\t{}\t{}77", row % 2 + 1, row + 1)),
        ("gene\tGene start (bp)\tGene end (bp)\tgenelength", |row| {
            format!("g{row}\t{0}1\t{0}900\t9{row}", row + 1)
        }),
    ];
    let turned = options(|options| options.samples = Some(Orientation::Columns));
    for (header, annotation) in annotations {
        let text = table(&format!("{header}\ts1\ts2"), |row| format!("{}\t{}\t4", annotation(row), row % 3));
        let dataset = try_with(&text, &turned).unwrap();
        assert_eq!(dataset.sample_names, Some(strings(["s1", "s2"])), "{header}");
        assert!(annotation(1).starts_with(&dataset.feature_names.unwrap()[1]), "{header}");
        let unturned = load(&text);
        assert_eq!(unturned.feature_names, Some(strings(["s1", "s2"])), "{header}");
        assert_notes(&unturned, "--samples columns");
    }
    let times =
        try_with(table("gene,Pos,Start,End", |row| format!("g{row},3,{},2", row % 4)), &turned).unwrap();
    assert_eq!(times.sample_names, Some(strings(["Pos", "Start", "End"])));
}

#[test]
fn missing_cells_are_nan_in_their_places() {
    for word in ["", "NA", "n/a", "NaN", "null", "#N/A", "None", "?", "\"\""] {
        for header in ["a,b,c\n", ""] {
            let dataset = load(format!("{header}1.5,{word},{word}\n2,3,4\n{word},5,6\n7,8,9\n"));
            let shown = format!("{:?}", rows(&dataset));
            assert_eq!(
                shown, "[[1.5, NaN, NaN], [2.0, 3.0, 4.0], [NaN, 5.0, 6.0], [7.0, 8.0, 9.0]]",
                "{word}"
            );
            assert_eq!(dataset.nonzeros_and_sum().unwrap(), (9, 45.5));
        }
    }
    let turned = options(|options| options.samples = Some(Orientation::Columns));
    let empty_sample = try_with("gene,s1,s2\ng1,1,NA\ng2,2,NA\n", &turned).unwrap();
    assert_eq!(format!("{:?}", rows(&empty_sample)), "[[1.0, 2.0], [NaN, NaN]]");
}

#[test]
fn vectors_in_cells_are_the_features() {
    let spellings = [
        "\"[0.5, -2, 3e0, 4]\"",
        "\"[ 0.5 -2.\n  3.   4. ]\"",
        "[0.5 -2 3 4]",
        "\"array([0.5, -2. , 3. , 4. ], dtype=float32)\"",
        "\"[np.float32(0.5), np.float32(-2.0), np.float32(3.0), np.float32(4.0)]\"",
        "\"tensor([[0.5, -2.0, 3.0, 4.0]])\"",
        "\"{0.5,-2,3,4}\"",
        "\"c(0.5, -2, 3, 4)\"",
        "\"0.5,-2,3,4\"",
        "0.5 -2 3 4",
    ];
    for vector in spellings {
        let dataset = load(table("id,stars,embedding", |row| format!("d{row},{},{vector}", row % 5)));
        assert_eq!(rows(&dataset), [[0.5, -2.0, 3.0, 4.0]; ROWS], "{vector}");
        assert_eq!((dataset.content, &*label(&dataset, "stars")[1]), (Content::Embedding, "1"));
        assert_eq!(
            rows(&load(table("id,embedding", |row| format!("d{row},{vector}")))),
            rows(&dataset),
            "{vector}"
        );
    }
    assert_eq!(rows(&load("[0.5, 1, 2]\n[3, 4, 5]\n")), [[0.5, 1.0, 2.0], [3.0, 4.0, 5.0]]);

    let two = table("u,n,v", |_| "\"[1, 2]\",7,\"[3, 4, 5]\"".into());
    assert_refused(&two, &["--layer", "u, v"]);
    let first_row = |change: fn(&mut ReadOptions)| rows(&try_with(&two, &options(change)).unwrap()).remove(0);
    assert_eq!(first_row(|options| options.layer = Some("v".into())), [3.0, 4.0, 5.0]);
    assert_eq!(first_row(|options| options.features = strings(["n", "u"])), [7.0, 1.0, 2.0]);
    assert_eq!(first_row(|options| options.features = strings(["v[2]", "n"])), [5.0, 7.0]);

    let bins = load(table("a,b,bin", |_| "1,2,\"[0, 5]\"".into()));
    assert_eq!((bins.data.cols(), &*label(&bins, "bin")[0]), (2, "[0, 5]"));
    assert_refused(table("n,v", |_| "1,[0.1 0.2 ... 0.9]".into()), &["line 2", "shortened"]);
    assert_refused(
        table("n,v", |row| format!("1,[1 2 3{}]", if row == 9 { " 4" } else { "" })),
        &["line 11", "4 numbers"],
    );
    assert_refused(table("n,v", |_| "1,[0.1,0.2,0.3]".into()), &["[0.1"]);
}

#[test]
fn long_vectors_of_many_lines_are_read() {
    let vector = format!("\"[{}]\"", " 0.25  0.5  0.75  1.\n".repeat(400));
    let text = format!("id,v\n{}", (0..300).map(|row| format!("d{row},{vector}\n")).collect::<String>());
    let dataset = load(text);
    assert_eq!(
        (dataset.data.rows(), dataset.data.cols(), dataset.nonzeros_and_sum().unwrap().1),
        (300, 1600, 300_000.0)
    );
}

#[test]
fn named_text_columns_become_indicators() {
    let with = |text: &str, features: &[&str]| {
        try_with(
            text,
            &options(|options| options.features = features.iter().map(|&name| name.into()).collect()),
        )
    };
    let text = "size,color,ripe\n1.5,red,yes\n2.5,green,no\n3.5,,yes\n";
    let dataset = with(text, &["color", "size"]).unwrap();
    assert_eq!(rows(&dataset), [[1.5, 0.0, 1.0], [2.5, 1.0, 0.0], [3.5, 0.0, 0.0]]);
    assert_eq!(dataset.feature_names, Some(strings(["size", "color=green", "color=red"])));
    assert_eq!(dataset.indicators, ["color=green", "color=red"]);
    assert_eq!(
        rows(&with(text, &["color=blue", "color=red"]).unwrap()),
        [[0.0, 1.0], [0.0, 0.0], [0.0, 0.0]]
    );
    assert_eq!(
        rows(&with("red,1.5,7\ngreen,2.5,9\n", &["1", "3"]).unwrap()),
        [[7.0, 0.0, 1.0], [9.0, 1.0, 0.0]]
    );

    let only_text = "cap,odor\nflat,none\nbell,foul\n";
    assert_refused(only_text, &["--features", "cap, odor"]);
    assert_eq!(rows(&with(only_text, &["cap"]).unwrap()), [[0.0, 1.0], [1.0, 0.0]]);
    let names = format!("a,title\n{}", (0..1001).map(|row| format!("1,t{row}\n")).collect::<String>());
    assert_says(with(&names, &["title"]), &["title", "1001 different values"]);

    let folder = Folder::new();
    let paths = [folder.file("p.csv", "a,kind\n1,u\n"), folder.file("q.csv", "a,kind\n2,v\n")];
    let both = options(|options| options.features = strings(["a", "kind"]));
    let expected = [[1.0, 1.0, 0.0], [2.0, 0.0, 1.0]];
    assert_eq!(rows(&read(&paths, &both).unwrap()), expected);
    assert_eq!(
        Vec::from_iter(read_chunks(&paths, &both).unwrap().flat_map(|chunk| rows(&chunk.unwrap()))),
        expected
    );
}

#[test]
fn columns_of_different_kinds_join_without_loss() {
    let joined = |mut first: Values, second| {
        first.append(second);
        first
    };
    let big = Values::Integers(vec![Some(i64::MAX)]);
    assert_eq!(
        joined(Values::Integers(vec![Some(2)]), Values::Numbers(vec![0.5])),
        Values::Numbers(vec![2.0, 0.5])
    );
    assert_eq!(joined(big.clone(), Values::Numbers(vec![0.5])).to_text(), ["9223372036854775807", "0.5"]);
    assert_eq!(joined(Values::Text(strings([""])), big), Values::Integers(vec![None, Some(i64::MAX)]));
    let ranks = |levels, codes| Values::Categories(Categories::new(levels, codes, true).unwrap());
    assert_eq!(
        joined(
            ranks(strings(["low", "high"]), vec![Some(1)]),
            ranks(strings(["top", "low"]), vec![Some(1), None, Some(0)])
        ),
        ranks(strings(["low", "high", "top"]), vec![Some(1), Some(0), None, Some(2)])
    );
    assert_says(Categories::new(strings(["a"]), vec![Some(1)], false), &["code 1"]);
}

#[test]
fn dates_that_are_written_as_numbers_are_labels() {
    let dataset = load(
        "size,visit date,timestamp,time,population\n\
         1.5,20240131,1700000000.25,30,20240131\n2.5,20231201,1700000060.5,45,20231201\n",
    );
    assert_eq!(dataset.feature_names, Some(strings(["size", "time", "population"])));
    assert_eq!(label(&dataset, "visit date"), ["20240131", "20231201"]);
    assert_eq!(label(&dataset, "timestamp"), ["1700000000.25", "1700000060.5"]);
}

#[test]
fn reads_that_belong_to_no_gene_are_no_features() {
    let table = "gene,A,B\nN_unmapped,900,800\nCD3,1,2\nCD4,3,4\n__no_feature,700,600\n";
    let turned = |features: Vec<String>| {
        let samples = Some(nembed_io::Orientation::Columns);
        try_with(table, &options(|options| (options.samples, options.features) = (samples, features)))
            .unwrap()
    };
    assert_eq!(rows(&turned(Vec::new())), [[1.0, 3.0], [2.0, 4.0]]);
    assert_notes(&turned(Vec::new()), "N_unmapped, __no_feature");
    assert_eq!(rows(&turned(strings(["CD3", "N_unmapped"]))), [[1.0, 900.0], [2.0, 800.0]]);
}

#[test]
fn the_columns_of_distances_follow_the_rows_by_name() {
    let read = |table| rows(&try_with(table, &options(|options| options.distances = true)).unwrap());
    let expected = [[0.0, 1.5, 2.5], [1.5, 0.0, 3.5], [2.5, 3.5, 0.0]];
    assert_eq!(read(",r,p,q\np,2.5,0,1.5\nq,3.5,1.5,0\nr,0,2.5,3.5\n"), expected);
    assert_eq!(read(",c,a,b\np,0,1.5,2.5\nq,1.5,0,3.5\nr,2.5,3.5,0\n"), expected);
}
