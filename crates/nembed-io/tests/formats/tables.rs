use nembed::Data;
use nembed_io::{Orientation, Values, read, read_chunks};

use crate::support::*;

const CLEAN: &str = "name,a,b,type\ns1,1.5,2,Cluster 12\ns2,-3.25,4000,é\ns3,0.5,6,é\n";

#[test]
fn ordinary_variants_read_as_the_clean_table() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let quoted: String = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \""))).collect();
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace("Cluster 12", "\"Cluster 12\"").replace(',', "   "),
        CLEAN.replace(',', ";").replace('.', ",").replace("4000", "4.000"),
        CLEAN.replace(',', "\t").replace("4000", "4,000.0"),
        CLEAN.replace("4000", "4\u{a0}000").replace('-', "−"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        CLEAN.trim_end().into(),
        CLEAN.replace("name,", ""),
        CLEAN.replace("name", ""),
        CLEAN.replace("type\n", "type\n,mm,kg,\n"),
        format!("\u{feff}{CLEAN}"),
        format!("Report of 2024,,,\n,,,\n{CLEAN}"),
        format!("# made today\n# by me\n!Series_title\tx\n{CLEAN}!series_matrix_table_end\n"),
        format!("sep=,\nWho,Sizes,,\n{CLEAN}Total,-1.25,4008,\n"),
        quoted,
    ];
    let binary = [
        gzip(CLEAN),
        [gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in texts.map(String::into_bytes).into_iter().chain(binary) {
        let (dataset, shown) = (load(&variant), String::from_utf8_lossy(&variant));
        assert_eq!(rows(&dataset), [[1.5, 2.0], [-3.25, 4000.0], [0.5, 6.0]], "{shown}");
        assert_eq!(label(&dataset, "type"), ["Cluster 12", "é", "é"], "{shown}");
        assert_eq!(
            (dataset.sample_names, dataset.feature_names),
            (Some(strings(["s1", "s2", "s3"])), Some(strings(["a", "b"]))),
            "{shown}"
        );
    }
}

#[test]
fn indices_and_headers_of_numbers_are_not_data() {
    let tables = [
        "5.5,7\n8.5,2\n",
        "# a b\n5.5 7\n8.5 2\n",
        ",0,1\n0,5.5,7\n1,8.5,2\n",
        ",,a,b\n7,0,5.5,7\n7,1,8.5,2\n",
        "0,1\n5.5,7\n8.5,2\n",
        "0,1,label\n5.5,7,p\n8.5,2,p\n",
        "\"a\" \"b\"\n\"1\" 5.5 7\n\"2\" 8.5 2\n",
        "a\tb\n1\t5.5\t7\n2\t8.5\t2\n",
        "\"\",\"X\",\"a\",\"b\"\n\"1\",1,5.5,7\n\"2\",2,8.5,2\n",
        ",Unnamed: 0,a,b\n0,0,5.5,7\n1,1,8.5,2\n",
        "a,ID,b,patient_id\n5.5,907,7,3\n8.5,12,2,3\n",
        "sample,450,620\np,5.5,7\nq,8.5,2\n",
        "p,5.5,7\nq,8.5,2\n",
        "5.5,7,Week 202401\n8.5,2,Week 202401\n",
        "5,5 7\n8,5 2\n",
    ];
    tables.iter().for_each(|table| assert_eq!(rows(&load(table)), [[5.5, 7.0], [8.5, 2.0]], "{table}"));
    assert_eq!(rows(&load("0,1,2\n3,4,5\n")).len(), 2);
    assert_eq!(
        rows(&try_with("0,1,2\n3,4,5\n", &options(|options| options.header = Some(true))).unwrap()).len(),
        1
    );
}

#[test]
fn barcodes_as_column_names_make_the_columns_the_samples() {
    let table = "AAACATACATTTCC.1\tAAACATACCAGAAA.1\nCD3D\t1\t0\nSELL\t2\t3\nSELL\t4\t5\n";
    let dataset = load(table);
    assert_eq!(
        (rows(&dataset), dataset.orientation),
        (vec![vec![1.0, 2.0, 4.0], vec![0.0, 3.0, 5.0]], Orientation::Columns)
    );
    assert_eq!(dataset.feature_names, Some(strings(["CD3D", "SELL", "SELL-1"])));
    assert_eq!(
        try_with(table, &options(|options| options.samples = Some(Orientation::Rows))).unwrap().data.rows(),
        3
    );
    let by_gene = try_with(table, &options(|options| options.labels = strings(["CD3D"]))).unwrap();
    assert_eq!((by_gene.data.cols(), label(&by_gene, "CD3D")), (2, strings(["1", "0"])));
}

#[test]
fn columns_are_chosen_dropped_or_made_labels() {
    let table = "kind,a,b,c,age\np,1,2,NA,30\np,4,5,6,41.5\n";
    let chosen = options(|options| (options.labels, options.drop) = (strings(["age"]), strings(["c"])));
    let dataset = try_with(table, &chosen).unwrap();
    assert_eq!(rows(&dataset), [[1.0, 2.0], [4.0, 5.0]]);
    assert_eq!((dataset.chosen_labels, &dataset.labels[0].values), (1, &Values::Numbers(vec![30.0, 41.5])));
    assert_eq!(
        rows(&try_with(table, &options(|options| options.features = strings(["B", "a"]))).unwrap()),
        [[2.0, 1.0], [5.0, 4.0]]
    );
    assert_says(
        try_with(table, &options(|options| options.labels = strings(["sex"]))),
        &["sex", "kind, a, b"],
    );
}

#[test]
fn doubles_stay_double() {
    let Data::Double(values) = load("1000000.001,1\n1000000.002,2\n").data.into_whole().unwrap() else {
        panic!("rounded")
    };
    assert_eq!(values.row(1)[0], 1000000.002);
}

#[test]
fn what_cannot_be_read_safely_is_refused_by_line_and_column() {
    assert_refused(CLEAN.replace("4000", "inf"), &["line 3", "column b of s2", "not finite"]);
    assert_refused(CLEAN.replace("1.5", "about 1.5"), &["line 2", "about 1.5"]);
    assert_refused(CLEAN.replace(",4000", ""), &["line 3", "3 cells", "4 columns"]);
    assert_refused(&CLEAN[..CLEAN.len() - 6], &["line 4", "truncated"]);
    assert_refused(CLEAN.replace("Cluster", "\"Cluster"), &["line 2", "quote"]);
    assert_refused("#DIV/0!,2\n3,4\n5,6\n", &["line 1", "#DIV/0!"]);
    assert_refused("a,b\n5%,1\n7%,2\n", &["line 2", "5%"]);
    assert_refused("a\tb\n1,234\t1\n7\t2\n", &["1,234", "thousands"]);
    assert_refused("a;b\n1.234;1\n7;2\n", &["1.234", "thousands"]);
    assert_refused("", &["empty"]);
}

#[test]
fn a_long_table_is_the_same_whole_and_in_chunks() {
    const ROWS: usize = 80_000;
    let line = |row| format!("r{row},{},\"say \"\"{row}\"\",\ntwice\",5\" disk,{}\r\n", row * 2, row % 7);
    let text: String =
        std::iter::once("name,a,remark,item,b\r\n".into()).chain((0..ROWS).map(line)).collect();
    let folder = Folder::new();
    let path = [folder.file("long.csv", &text)];
    let whole = read(&path, &Default::default()).unwrap();
    assert!(rows(&whole).into_iter().eq((0..ROWS).map(|row| vec![2.0 * row as f64, (row % 7) as f64])));
    assert!(label(&whole, "remark").into_iter().eq((0..ROWS).map(|row| format!("say \"{row}\",\ntwice"))));
    let chunks: Vec<_> = read_chunks(&path, &Default::default()).unwrap().map(Result::unwrap).collect();
    assert!(chunks.len() > 1 && chunks.iter().flat_map(rows).eq(rows(&whole)));
    assert_refused(text + "last,1,a,b,oops\n", &[&format!("line {}:", 2 * ROWS + 2)]);
}

#[test]
fn several_inputs_are_matched_by_name_and_labeled_by_file() {
    let folder = Folder::new();
    let paths = [
        folder.file("p.csv", "a,b\n1,2\n"),
        folder.file("q.csv", "b,kind,a\n4,k,3\n"),
        folder.file("r.csv", "a,c\n5,6\n"),
    ];
    let both = read(&paths[..2], &Default::default()).unwrap();
    assert_eq!(rows(&both), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(label(&both, "file"), ["p.csv", "q.csv"]);
    assert_says(read(&paths, &Default::default()), &["r.csv", "lacks", "b", "--features"]);
    assert_eq!(
        rows(&read(&paths, &options(|options| options.features = strings(["a"]))).unwrap()),
        [[1.0], [3.0], [5.0]]
    );
}

#[test]
fn windows_1252_reads_as_utf_8_does() {
    let words = [
        "é",
        "Orléans",
        "°C",
        "Größe",
        "ä",
        "Åland",
        "Søren",
        "año",
        "São Tomé",
        "m²",
        "€",
        "a–b",
        "l’été",
        "“x”",
        "ÉTÉ",
        "Übung",
        "Ísland",
        "CD4×CD8",
        "Škoda",
        "ÄÖÜ",
        "ñ",
        "a\u{a0}b",
    ];
    for (word, rows) in words.into_iter().flat_map(|word| [(word, 1), (word, 300)]) {
        let text = format!("a;b;kind\r\n{}", format!("1,5;2;{word}\r\n").repeat(rows));
        let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
        assert_eq!(label(&load(bytes), "kind"), vec![word; rows]);
        assert_eq!(label(&load(&text), "kind"), vec![word; rows]);
    }
    let late = [&b"a,b,kind\n"[..], &b"1.5,2,plain\n".repeat(200_000), b"3,4,caf\xe9\n"].concat();
    let late = load(late);
    assert_eq!(label(&late, "kind")[200_000], "café");
    assert_notes(&late, "as windows-1252, as in \"café\"");
}

/// A sign beside a letter is also a character of other encodings, and nothing in such a file says which is meant.
#[test]
fn a_doubtful_guess_is_shown_and_changes_no_number() {
    for word in ["µm", "µg/L", "37°", "±5", "in £", "a ½", "œuf", "0.5 µg", "µL", "cells/µl"] {
        let text = format!("kind;a;b\r\n{}", format!("{word};1,5;2\r\n").repeat(300));
        let dataset = load(encoding_rs::WINDOWS_1252.encode(&text).0);
        assert_eq!(rows(&dataset), [[1.5, 2.0]; 300], "{word}");
        assert_notes(&dataset, "if that is wrong, save it as UTF-8");
        assert_eq!(label(&load(&text), "kind")[0], word);
    }
}

#[test]
fn characters_may_straddle_the_pieces_that_are_read() {
    for shift in ["", "a", "aa"] {
        let text = format!("{shift}x,y,kind\n{}", "1.5,2,東京😀東京😀\n".repeat(20_000));
        let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into_bytes(), utf16] {
            assert_eq!(label(&load(bytes), "kind"), ["東京😀東京😀"; 20_000]);
        }
    }
}

#[test]
fn other_legacy_encodings_are_read_and_named() {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1253};
    for (encoding, towns) in [
        (SHIFT_JIS, ["東京", "ソウル", "名古屋"]),
        (SHIFT_JIS, ["りんご", "みかん", "ぶどう"]),
        (GBK, ["北京", "上海", "广州"]),
        (BIG5, ["台北", "高雄", "台中"]),
        (EUC_KR, ["서울", "부산", "대구"]),
        (WINDOWS_1251, ["Москва", "Казань", "Омск"]),
        (WINDOWS_1253, ["Αθήνα", "Πάτρα", "Λάρισα"]),
    ] {
        // The last word lies in a later block, and is too short to tell its encoding by itself.
        let rows: String = towns.iter().map(|town| format!("1.5,2,{town}\n")).collect();
        let letter = towns[0].chars().next().unwrap();
        let text = format!("a,b,town\n{rows}{}3,4,{letter}\n", "1.5,2,plain\n".repeat(100_000));
        let dataset = load(encoding.encode(&text).0);
        let found = label(&dataset, "town");
        assert_eq!((&found[..3], &found[100_003]), (&strings(towns)[..], &letter.to_string()));
        assert_notes(&dataset, &format!("as {}, as in {:?}", encoding.name(), towns[0]));
        assert_eq!(load(text).notes, ["read as labels, not features: town"]);
    }
}

#[test]
fn the_first_accent_may_lie_anywhere_in_a_block() {
    for plain in [2_000, 30_000, 80_000] {
        let text = format!("a,b,kind\n{}3,4,Orléans\n", "1.5,2,plain\n".repeat(plain));
        assert_eq!(label(&load(&text), "kind")[plain], "Orléans");
        assert_eq!(label(&load(encoding_rs::WINDOWS_1252.encode(&text).0), "kind")[plain], "Orléans");
    }
}

#[test]
fn utf_8_is_never_taken_for_a_legacy_encoding() {
    let letters =
        ('¡'..'ſ').chain('Α'..'я').chain(('一'..'龠').step_by(200)).filter(|char| char.is_alphabetic());
    for word in letters.map(String::from).chain(strings(["Ã©", "<5 °C", "😀"])) {
        assert_eq!(label(&load(format!("a,b,kind\n1.5,2,{word}\n3,4,x\n")), "kind")[0], word);
    }
}

#[test]
fn a_change_of_encoding_is_reported() {
    let start = format!("a,b,town\n1.5,2,Nîmes\n{}", "1.5,2,plain\n".repeat(100_000));
    let dataset = load([start.as_bytes(), b"3,4,Orl\xe9ans\n"].concat());
    let found = label(&dataset, "town");
    assert_eq!([&found[0], &found[100_001]], ["Nîmes", "Orl\u{fffd}ans"]);
    assert_notes(&dataset, "some of the text is not UTF-8");
}

#[test]
fn footnotes_are_no_samples() {
    let footers = [
        "Source: our own survey\n",
        "\nPreliminary\n",
        "* p < 0.05,,,\n** p < 0.01,,,\n",
        "Values are means of three runs,,,",
        "Source: Smith, 2020\n",
        "Data from Smith et al., 2020\n",
        "All in mg, measured twice, by hand, in May\n",
        "Exported 2024-01-02,,,\n",
        "Total,-1.25,4008,\n,,,\nNotes:,,,\nall in mm,,,\n",
        "\"Measured in May, by hand\"\n",
    ];
    for footer in footers {
        let dataset = load(format!("{CLEAN}{footer}"));
        assert_eq!(rows(&dataset), [[1.5, 2.0], [-3.25, 4000.0], [0.5, 6.0]], "{footer}");
        assert_notes(&dataset, "footnotes");
    }
    let labels = crate::labels::table("l.csv", format!("id,kind\np,T\nq,B\nr,T\n{}", footers[0])).unwrap();
    assert_eq!((labels.columns.len(), labels.rows()), (2, 3));
    assert_eq!(rows(&load("a b\n1.5 2\n3 4\nNote: 2 of 4 were lost\n")), [[1.5, 2.0], [3.0, 4.0]]);
    assert_eq!(load(",a\n0,1.5\n1,2\n2,3\nSource: us,\n").sample_names, Some(strings(["0", "1", "2"])));
    for sample in ["s4,,,\n", "Patient number four,NA,NA,\n", "Patient number four,,,é\n"] {
        assert_eq!(load(format!("{CLEAN}{sample}")).data.rows(), 4, "{sample}");
    }
    assert_eq!(load("name,a,b\nMouse 1,1.5,2\nMouse 2,3,4\nMouse 3,,\n").data.rows(), 3);
    assert_refused(format!("{CLEAN}s4"), &["line 5", "truncated"]);
    assert_refused(CLEAN.replace("s3", "Source: us\ns3"), &["line 4"]);
}

#[test]
fn a_name_comes_out_as_it_went_in() {
    let features = |table: &str| load(table).feature_names.unwrap();
    assert_eq!(features(",0,1,2\n0,0.5,7,1\n1,1.5,2,1\n"), ["0", "1", "2"]);
    assert_eq!(features(",,0,1,2\nu,0,0.5,7,1\nu,1,1.5,2,1\n"), ["0", "1", "2"]);
    assert_eq!(features("\"\",\"1\",\"2\"\n\"p\",0.5,7\n\"q\",1.5,2\n"), ["1", "2"]);
    assert_eq!(features(",,p,p,q\n,,a,b,a\nu,7,0.5,7,1\nu,9,1.5,2,1\n"), ["p_a", "p_b", "q_a"]);
    assert_eq!(features("a,,2,b\n1,0.5,7,1\n3,1.5,2,1\n")[2], "2");
    let turned = options(|options| options.samples = Some(Orientation::Columns));
    assert_eq!(try_with(",1,2\ng,0.5,7\nh,1.5,2\n", &turned).unwrap().sample_names.unwrap(), ["1", "2"]);
    let headings =
        [("id,a\np,1\nq,2\n", Some("id")), (",a\np,1\nq,2\n", None), ("Unnamed: 0,a\np,1\nq,2\n", None)];
    for (table, heading) in headings {
        assert_eq!(load(table).names_heading.as_deref(), heading);
    }
    for names in [["id", "x", "y"], ["id", "0", "1"], ["", "index", "label"]] {
        let labels = crate::labels::table("l.csv", names.join(",") + "\np,u,v\nq,u,v\n").unwrap();
        assert_eq!([&labels.columns[1].name, &labels.columns[2].name], names[1..]);
    }
}

#[test]
fn merged_cells_give_their_value_to_all_that_they_span() {
    let sheet = [
        "Mice of 2024",
        "arm|mouse|liver||heart|",
        "||mass|fat|mass|fat",
        "control|m1|1|2|3|4",
        "|m2|5||7|8",
        "drug|m3|9|9|9|9",
        "Weighed on one scale",
    ];
    let merged = ["A1:F1", "A2:A3", "B2:B3", "C2:D2", "E2:F2", "A4:A5", "D4:D5", "A7:F7"];
    let dataset = load(merged_xlsx(&[("s", &sheet)], &merged));
    assert_eq!(rows(&dataset), [[1.0, 2.0, 3.0, 4.0], [5.0, 2.0, 7.0, 8.0], [9.0; 4]]);
    assert_eq!(label(&dataset, "arm"), ["control", "control", "drug"]);
    assert_eq!(dataset.feature_names.unwrap(), ["liver_mass", "liver_fat", "heart_mass", "heart_fat"]);
}

#[test]
fn the_features_of_a_model_are_features_whatever_their_first_rows_hold() {
    let expected = options(|options| options.expected = strings(["patient_id", "late", "a"]));
    let dataset = try_with("a,patient_id,late\n1.5,7,\n2.5,9,\n", &expected).unwrap();
    assert_eq!(format!("{:?}", rows(&dataset)), "[[1.5, 7.0, NaN], [2.5, 9.0, NaN]]");
}
