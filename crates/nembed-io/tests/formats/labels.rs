use nembed_io::{Column, Result, Values, read, read_labels};

use crate::support::*;

const TABLE: &str = "name,a,b,c,d,e,f\np,1,2,3,4,5,7\nq,4,5,6,7,8,1\nr,7,8,9,1,2,3\n";

fn labels(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Column>> {
    read_labels(&Folder::new().file(name, bytes), &load(TABLE))
}

#[test]
fn labels_as_people_save_them() {
    let files = [
        "T cell\nB cell\nT cell",
        "type\r\nT cell\r\nB cell\r\nT cell\r\n\r\n",
        "T cell\n\nB cell\nT cell\n",
        ",0\n0,T cell\n1,B cell\n2,T cell\n",
        "\"x\"\n\"1\" \"T cell\"\n\"2\" \"B cell\"\n\"3\" \"T cell\"\n",
        "cell\ttype\nr\tT cell\nother\tNK\nq\tB cell\np\tT cell\n",
        "q;B cell\np;T cell\nr;T cell\n",
    ];
    for file in files {
        let values: Vec<_> = labels("l.txt", file).unwrap().into_iter().map(|column| column.values).collect();
        assert_eq!(values, [Values::Text(strings(["T cell", "B cell", "T cell"]))], "{file}");
    }
    let first = |file: &[u8]| labels("l.txt", file).unwrap().remove(0).values;
    assert_eq!(
        first(b"T, naive\nB, naive\nT, memory\n"),
        Values::Text(strings(["T, naive", "B, naive", "T, memory"]))
    );
    assert_eq!(first(b"type\nT\n\nB\n"), Values::Text(strings(["T", "", "B"])));
    assert_eq!(first(b"007\n1\n2\n"), Values::Text(strings(["007", "1", "2"])));
    assert_eq!(first(b"0.5\n\n1\n2\n"), Values::Numbers(vec![0.5, 1.0, 2.0]));
    assert_eq!(first(&npy_of("3,", &[0.5, 1.0, 2.0])), Values::Numbers(vec![0.5, 1.0, 2.0]));
}

#[test]
fn labels_for_the_other_side_name_the_option() {
    assert_says(labels("l.txt", "u\nv\nu\nv\nu\nv\n"), &["6 columns", "--samples columns"]);
    assert_says(labels("l.npy", npy_of("6,", &[0.0; 6])), &["--samples columns"]);
    assert_says(labels("l.txt", "u\nv\n"), &["2 lines", "3 samples"]);
    assert_says(labels("l.txt", "u\nv\nu\nv\n"), &["4 lines", "3 samples"]);
    assert_says(labels("l.txt", ""), &["0 lines"]);
}

#[test]
fn a_sample_that_a_labels_file_lacks_is_reported() {
    let folder = Folder::new();
    let file = folder.file("l.csv", "id,type\nr,T\np,B\n").to_str().unwrap().to_owned();
    let dataset =
        read(&[folder.file("t.csv", TABLE)], &options(|options| options.labels = vec![file])).unwrap();
    assert_eq!((label(&dataset, "type"), dataset.chosen_labels), (strings(["B", "", "T"]), 1));
    assert_notes(&dataset, "no type for 1 of the samples");
}
