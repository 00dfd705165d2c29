//! JSON Lines, by the rules of jsonlines.org and as Python writes it.

use nembed_io::{Content, Format, TableColumn, Values, read, read_chunks, read_columns};

use crate::labels::table;
use crate::support::*;

const NOTES: &str = r#"{"id": "n1", "text": "One, \"two\"\nand NaN", "stars": 4, "embedding": [0.5, -2, 3e0]}
{"embedding": [1, 2, 0.1], "stars": null, "text": "\u00e9", "id": "n2"}
"#;

#[test]
fn records_are_rows_in_any_order_of_keys() {
    let utf16: Vec<_> = format!("\u{feff}{NOTES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        NOTES.into(),
        format!("```jsonl\n// exported today\n{NOTES}```\n"),
        NOTES.trim_end().into(),
        NOTES.replace('\n', "\r\n"),
        NOTES.replace('\n', "\n\n  "),
        NOTES.replace("null", "NaN"),
        NOTES.replace(r#""stars": null, "#, ""),
        format!("\u{feff}\n{NOTES}"),
    ];
    for variant in texts.map(String::into_bytes).into_iter().chain([gzip(NOTES), utf16]) {
        let dataset = load(variant);
        assert_eq!(rows(&dataset), [[0.5, -2.0, 3.0], [1.0, 2.0, 0.1]]);
        assert_eq!((dataset.format, dataset.content), (Format::JsonLines, Content::Embedding));
        assert_eq!(label(&dataset, "text"), ["One, \"two\"\nand NaN", "é"]);
        assert_eq!(label(&dataset, "stars"), ["4", ""]);
        assert_eq!(dataset.sample_names, Some(strings(["n1", "n2"])));
        assert_eq!(dataset.names_heading.as_deref(), Some("id"));
    }
}

#[test]
fn objects_are_flattened_and_lists_of_words_are_named() {
    let dataset = load(
        r#"{"tweet": 18446744073709551615, "size": {"w": 1.5, "h": 2}, "ok": true, "tags": ["a"]}
           {"tweet": 18446744073709551614, "size": {"h": "4"}, "ok": false, "tags": []}"#,
    );
    assert_eq!(format!("{:?}", rows(&dataset)), "[[1.5, 2.0], [NaN, 4.0]]");
    assert_eq!(dataset.feature_names, Some(strings(["size.w", "size.h"])));
    assert_eq!(dataset.sample_names.clone().unwrap(), ["18446744073709551615", "18446744073709551614"]);
    assert_eq!(label(&dataset, "ok"), ["True", "False"]);
    assert_notes(&dataset, "lists of words: tags");
}

#[test]
fn lines_of_lists_are_rows() {
    let body = "[\"p, q\", 1.5, 2]\n[\"r\", 3, 4]\n";
    for (text, names) in
        [(format!("[\"name\", \"a\", \"b\"]\n{body}"), Some(strings(["a", "b"]))), (body.into(), None)]
    {
        let dataset = load(text);
        assert_eq!(rows(&dataset), [[1.5, 2.0], [3.0, 4.0]]);
        assert_eq!((dataset.sample_names, dataset.feature_names), (Some(strings(["p, q", "r"])), names));
    }
}

#[test]
fn what_is_not_a_table_of_records_is_refused() {
    let records = "{\"a\": 1, \"b\": 2}\n\n{\"a\": 3, \"b\": 4}\n";
    assert_refused(records.replace('4', "\"four\""), &["line 3", "b", "four"]);
    assert_refused(&records[..records.len() - 3], &["line 3", "truncated"]);
    assert_refused(records.replace('"', "'"), &["line 1", "JSON"]);
    assert_refused(format!("{records}7\n"), &["line 4", "not a record"]);
    assert_refused(NOTES.repeat(5) + &NOTES.replace(", 0.1", ""), &["line 12", "2 numbers", "others have 3"]);
    for document in [
        r#"[{"a": 1, "b": 2}, {"a": 3, "b": 4}]"#,
        "[\n  {\"a\": 1},\n  {\"a\": 3}\n]\n",
        "{\n  \"a\": [1, 3],\n  \"b\": [2, 4]\n}\n",
        r#"{"a": {"0": 1, "1": 3}, "b": {"0": 2, "1": 4}}"#,
        r#"{"columns": ["a", "b"], "data": [[1, 2], [3, 4]]}"#,
        "[[1, 2], [3, 4]]",
    ] {
        assert_refused(document, &["JSON document", "lines=True"]);
    }
}

#[test]
fn a_long_file_is_the_same_in_chunks_and_names_a_late_key() {
    const ROWS: usize = 10_000;
    let line = |row| format!("{{\"name\": \"r{row:>300}\", \"a\": {row}.5, \"b\": {}}}\n", row % 7);
    let text = (0..ROWS).map(line).collect::<String>() + "{\"a\": 1, \"b\": 2, \"late\": 3}\n";
    let folder = Folder::new();
    let path = [folder.file("long.jsonl", &text)];
    let whole = read(&path, &Default::default()).unwrap();
    assert!(
        rows(&whole).into_iter().take(ROWS).eq((0..ROWS).map(|row| vec![row as f64 + 0.5, (row % 7) as f64]))
    );
    assert_notes(&whole, "first records lack: late");
    let chunks: Vec<_> = read_chunks(&path, &Default::default()).unwrap().map(Result::unwrap).collect();
    assert!(chunks.len() > 1 && chunks.iter().flat_map(rows).eq(rows(&whole)));
    assert_refused(text + "{\"a\": true}\n", &[&format!("line {}:", ROWS + 2)]);
}

#[test]
fn records_serve_as_labels() {
    let labels =
        table("l.jsonl", "{\"kind\": \"B\", \"id\": \"q\"}\n{\"id\": \"p\", \"kind\": \"T\"}\n").unwrap();
    assert_eq!((labels.columns[0].values.to_text(), labels.keys), (strings(["B", "T"]), vec![1]));
}

#[test]
fn a_data_frame_reads_as_its_file_does() {
    let text = |cells| Values::Text(strings(cells));
    let frame = |lengths| {
        vec![
            TableColumn::new("id", text(["n1", "n2"])),
            TableColumn::new("text", text(["One, \"two\"\nand NaN", "é"])),
            TableColumn::new("stars", Values::Integers(vec![Some(4), None])),
            TableColumn::lists("embedding", Values::Numbers(vec![0.5, -2.0, 3.0, 1.0, 2.0, 0.1]), lengths),
        ]
    };
    let (frame_read, file) = (read_columns(frame(vec![3, 3]), &Default::default()).unwrap(), load(NOTES));
    assert_eq!(rows(&frame_read), rows(&file));
    assert_eq!((frame_read.labels, frame_read.notes), (file.labels, file.notes));
    assert_eq!(frame_read.sample_names, file.sample_names);
    assert_says(read_columns(frame(vec![3, 4]), &Default::default()), &["embedding", "not as long"]);
}
