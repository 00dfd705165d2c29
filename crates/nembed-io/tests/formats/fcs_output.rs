//! Maps written as FCS, and read back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nembed::Map;
use nembed_io::{Column, Dataset, MapWriter, Values, read, read_chunks, read_map, write_map};
use proptest::prelude::*;

use crate::support::*;

fn as_stored(path: &Path) -> Dataset {
    read(&[path], &options(|options| options.as_stored = true)).unwrap()
}

fn map_of(dataset: &Dataset) -> Map {
    Map::from_fn(dataset.data.rows(), 2, |row, col| row as f32 - 0.5 * col as f32)
}

fn write(folder: &Folder, dataset: &Dataset, extra: &[Column]) -> (PathBuf, String) {
    let path = folder.path("out.fcs");
    let notes = write_map(Some(&path), "umap", &map_of(dataset), dataset, extra).unwrap();
    (path, notes.join("\n"))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_events_of_several_files_keep_their_values(
        files in prop::collection::vec(prop::collection::vec((prop::array::uniform3(100.0..1e5f32), any::<bool>()), 1..9), 2..4),
    ) {
        let folder = Folder::new();
        let mut paths = Vec::new();
        for (file, events) in files.iter().enumerate() {
            let (mut channels, mut values) = (["Time", "A=CD3", "B=CD4"], events.iter().map(|event| event.0).collect::<Vec<_>>());
            channels.rotate_left(file);
            values.iter_mut().for_each(|event| event.rotate_left(file));
            paths.push(folder.file(&format!("{file}.fcs"), float_fcs(&channels, "SPILL/2,A,B,1,0.5,0,1/", &values.concat())));
        }
        let all = files.iter().enumerate().flat_map(|(file, events)| events.iter().enumerate().map(move |(event, values)| (file, event, values)));
        let chosen: Vec<_> = all.enumerate().filter(|(row, event)| *row == 0 || event.2.1).collect();
        let dataset = read(&paths, &Default::default()).unwrap();
        let dataset = dataset.select_samples(&chosen.iter().map(|event| event.0).collect::<Vec<_>>()).unwrap();
        let (path, _) = write(&folder, &dataset, &[]);

        let (stored, map) = (as_stored(&path), read_map(&path, &Default::default()).unwrap());
        prop_assert_eq!(stored.feature_aliases.as_ref().unwrap(), &["Time", "A", "B", "umap_1", "umap_2", "file", "event"]);
        for (row, (_, (file, event, values))) in chosen.iter().enumerate() {
            prop_assert_eq!(&rows(&stored)[row][..3], values.0.map(f64::from));
            prop_assert_eq!(&label(&map, "file")[row], &format!("{file}.fcs"));
            prop_assert_eq!(&label(&map, "event")[row], &event.to_string());
        }
        prop_assert_eq!(map.data.whole().unwrap(), map_of(&dataset).into());
        // It is compensated as its inputs were, and what was added is no marker.
        prop_assert_eq!(read(&[path], &Default::default()).unwrap().data, dataset.data);
    }
}

#[test]
fn an_amplifier_is_undone_and_wide_integers_stay_exact() {
    let keywords = "$BYTEORD/1,2,3,4/$DATATYPE/I/$PAR/2/$P1N/FL1/$P1B/16/$P1R/1024/$P1E/4,1/\
                    $P2N/Time/$P2B/32/$P2R/4294967296/$P2E/0,0/";
    let (folder, dataset) = (Folder::new(), load(fcs(keywords, &[0, 2, 255, 255, 255, 255])));
    let (path, _) = write(&folder, &dataset, &[]);
    assert_eq!(rows(&as_stored(&path))[0][..2], [100.0, 4294967295.0]);
    assert_eq!(rows(&read(&[path], &Default::default()).unwrap()), [[100.0]]);
}

#[test]
fn files_that_differ_in_gain_channels_or_spillover_give_the_same_markers_again() {
    let folder = Folder::new();
    let paths = [
        folder.file("a.fcs", float_fcs(&["A=CD3", "B=CD4"], "SPILL/2,A,B,1,0.5,0,1/$P1G/2/", &[200.0, 80.0])),
        folder.file(
            "b.fcs",
            float_fcs(&["A=CD3", "B=CD4", "Time"], "SPILL/2,A,B,1,0.25,0,1/", &[400.0, 150.0, 7.0]),
        ),
    ];
    let dataset = read(&paths, &Default::default()).unwrap();
    let (path, notes) = write(&folder, &dataset, &[]);
    assert!(
        ["lack Time", "amplification of A", "Comp-A, Comp-B"].iter().all(|words| notes.contains(words)),
        "{notes}"
    );
    let stored = rows(&as_stored(&path));
    assert_eq!(
        [&stored[0][..5], &stored[1][..5]],
        [[100.0, 80.0, 0.0, 100.0, 30.0], [400.0, 150.0, 7.0, 400.0, 50.0]]
    );
    let again = read(&[path], &Default::default()).unwrap();
    assert_eq!((again.data, again.feature_names), (dataset.data, dataset.feature_names));
}

/// The version and the keywords of the file that is written from `inputs`, and its stored values.
fn written(inputs: &[Vec<u8>]) -> (String, BTreeMap<String, String>, Vec<Vec<f64>>) {
    let folder = Folder::new();
    let paths: Vec<_> =
        inputs.iter().zip(1..).map(|(input, n)| folder.file(&format!("{n}.fcs"), input)).collect();
    let (path, _) = write(&folder, &read(&paths, &Default::default()).unwrap(), &[]);
    let bytes = std::fs::read(&path).unwrap();
    let text = |span: std::ops::Range<usize>| str::from_utf8(&bytes[span]).unwrap();
    let words: Vec<_> = text(59..text(18..26).trim().parse().unwrap()).split(char::from(bytes[58])).collect();
    let keywords = words.chunks(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
    (text(0..6).into(), keywords, rows(&as_stored(&path)))
}

#[test]
fn the_keywords_are_those_that_the_standard_asks_for() {
    let more = "$FIL/old.fcs/$P1R/1023.5/CD4//CD8 ratio/2/";
    let (version, keywords, _) = written(&[float_fcs(&["A", "A", "B,C"], more, &[100.0; 3])]);
    assert_eq!((&*version, &*keywords["$FIL"], &*keywords["CD4/CD8 ratio"]), ("FCS3.1", "out.fcs", "2"));
    assert_eq!(
        ["$P1N", "$P2N", "$P3N", "$P1R"].map(|keyword| &keywords[keyword]),
        ["A", "A_2", "B C", "1024"]
    );
    let offsets = ["ANALYSIS", "DATA", "STEXT"].map(|name| [format!("$BEGIN{name}"), format!("$END{name}")]);
    let channels =
        (1..=6).flat_map(|number| ["B", "E", "N", "R"].map(|ending| format!("$P{number}{ending}")));
    let others = strings(["$BYTEORD", "$DATATYPE", "$MODE", "$NEXTDATA", "$PAR", "$TOT"]);
    for keyword in offsets.concat().into_iter().chain(channels).chain(others) {
        assert!(keywords.contains_key(&keyword), "{keyword}");
    }

    let amplified = "$BYTEORD/1,2,3,4/$DATATYPE/I/$PAR/1/$P1N/FL1/$P1B/16/$P1R/1024/$P1E/4,0/";
    let (version, keywords, _) = written(&[fcs(amplified, &[0, 2])]);
    assert_eq!((&*version, &*keywords["$P1E"], &*keywords["$P1R"]), ("FCS3.1", "0,0", "10000"));
}

#[test]
fn a_channel_s_keywords_follow_it_and_no_other() {
    // The first file has lost a third channel, and kept its keywords.
    let (_, keywords, _) = written(&[
        float_fcs(&["A", "B"], "$P1V/400/$P2V/500/$P2CALIBRATION/2,MESF/$P3G/8/", &[100.0; 2]),
        float_fcs(&["B", "A"], "$P1V/400/$P2V/400/$P1CALIBRATION/2,MESF/$P3G/8/", &[100.0; 2]),
    ]);
    assert_eq!(
        ["$P1V", "$P2V", "$P2CALIBRATION", "$P3G"].map(|keyword| keywords.get(keyword).map(String::as_str)),
        [Some("400"), None, Some("2,MESF"), None]
    );
}

#[test]
fn a_marker_keeps_one_channel_wherever_and_however_it_was_stained() {
    let folder = Folder::new();
    let spill = "SPILL/2,B1-A,B2-A,1,0.5,0,1/";
    let paths = [
        folder.file(
            "a.fcs",
            float_fcs(&["B1-A=FoxP3 FITC", "B2-A=Ki67 PE", "R1-A=CD8"], spill, &[100.0, 250.0, 30.0]),
        ),
        folder.file(
            "b.fcs",
            float_fcs(&["B1-A=KI-67 FITC", "B2-A=PE Foxp3", "R1-A=CD19"], spill, &[200.0, 200.0, 40.0]),
        ),
    ];
    let dataset = read(&paths, &options(|options| options.features = strings(["B1-A", "B2-A"]))).unwrap();
    assert_eq!(rows(&dataset), [[100.0, 200.0]; 2]);
    let (path, notes) = write(&folder, &dataset, &[]);
    assert!(notes.contains("different detectors") && notes.contains("lack CD8, CD19"), "{notes}");
    let stored = as_stored(&path);
    assert_eq!(stored.feature_aliases.as_ref().unwrap()[2..6], ["R1-A", "R1_2-A", "Comp-B1-A", "Comp-B2-A"]);
    assert_eq!(stored.feature_names.as_ref().unwrap()[2..6], ["CD8", "CD19", "FoxP3 FITC", "Ki67 PE"]);
    let values = rows(&stored);
    assert_eq!([&values[0][2..6], &values[1][2..6]], [[30.0, 0.0, 100.0, 200.0], [0.0, 40.0, 100.0, 200.0]]);
    assert_eq!(read(&[path], &Default::default()).unwrap().data, dataset.data);

    let paths = ["CD45RA", "CD45RO"]
        .map(|stain| folder.file(stain, float_fcs(&[&format!("A={stain}")], "", &[70.0])));
    assert_says(read(&paths, &Default::default()), &["CD45RO on the detector"]);
}

#[test]
fn flowcore_finds_every_range_and_cuts_off_no_value() {
    let ranges = |first: u32, second: u32| {
        format!(
            "transformation/custom/flowCore_$P{first}Rmin/-1/flowCore_$P{first}Rmax/8/flowCore_$P{second}Rmin/0/flowCore_$P{second}Rmax/9/"
        )
    };
    let (_, keywords, events) = written(&[
        float_fcs(&["A", "B"], &ranges(1, 2), &[1.5, 2.5]),
        float_fcs(&["B", "A"], &ranges(2, 1), &[2.5, 1.5]),
    ]);
    let range = |number: usize| ["min", "max"].map(|end| &*keywords[&format!("flowCore_$P{number}R{end}")]);
    assert_eq!([range(1), range(2), range(events[0].len() - 1)], [["-1", "8"], ["0", "9"], ["0", "2"]]);

    let (_, keywords, _) = written(&[float_fcs(&["A"], "$P1R/1024/", &[5000.5])]);
    assert_eq!((&*keywords["$P1R"], keywords.get("transformation")), ("5001", None));
}

#[test]
fn any_few_events_are_read_back_as_the_whole_file_was() {
    let folder = Folder::new();
    let dim: Vec<_> =
        (0..40).flat_map(|event| [1.5 + event as f32 % 7.0, 2.25 + event as f32 % 5.0]).collect();
    let amplified =
        "$BYTEORD/1,2,3,4/$DATATYPE/I/$PAR/2/$P1N/FL2-H/$P1B/8/$P1R/256/$P1E/4,1/$P2N/FL2-A/$P2B/8/$P2R/256/";
    for (input, chosen) in [
        // The dim events of a raw file look transformed, and a few of a transformed one do not.
        (float_fcs(&["A=CD3", "B=CD4"], "", &[&dim[..], &[9000.0, 7000.0]].concat()), 0..40),
        (float_fcs(&["A=CD3", "B=CD4"], "SPILL/2,A,B,1,0.5,0,1/", &dim), 0..3),
        (fcs(amplified, &[64, 9, 128, 7]), 0..2),
    ] {
        let whole = read(&[folder.file("in.fcs", input)], &Default::default()).unwrap();
        let dataset = whole.select_samples(&Vec::from_iter(chosen)).unwrap();
        let again = read(&[write(&folder, &dataset, &[]).0], &Default::default()).unwrap();
        assert_eq!(
            (again.content, again.feature_names, again.data),
            (whole.content, whole.feature_names, dataset.data)
        );
    }
}

#[test]
fn the_record_of_an_output_lapses_when_another_tool_changes_the_values() {
    let values: Vec<_> = (0..60).map(|value| 1.5 + value as f32 % 7.0).collect();
    let record = "NEMBED_FIRST_EVENT/0badf00d/NEMBED_MARKERS/1/NEMBED_INSTRUMENT/flow cytometry/";
    let dataset = load(float_fcs(&["A=CD3", "B=CD4"], record, &values));
    assert_eq!((dataset.content, dataset.data.cols()), (nembed_io::Content::Transformed, 2));
}

#[test]
fn two_outputs_that_code_their_classes_differently_do_not_share_a_channel() {
    let folder = Folder::new();
    let paths = [["T", "B"], ["B", "T"]].map(|kinds| {
        let input = folder.file("in.fcs", float_fcs(&["A=CD3"], "", &[70.0, 80.0]));
        let (path, _) = write(
            &folder,
            &read(&[input], &Default::default()).unwrap(),
            &[Column::text("kind", strings(kinds))],
        );
        folder.file(&format!("{}.fcs", kinds[0]), std::fs::read(path).unwrap())
    });
    let (path, _) = write(&folder, &read(&paths, &Default::default()).unwrap(), &[]);
    let map = read_map(&path, &Default::default()).unwrap();
    assert_eq!([label(&map, "kind"), label(&map, "kind_2")], [["T", "B", "", ""], ["", "", "B", "T"]]);
}

#[test]
fn clocks_with_different_steps_are_written_in_seconds() {
    let file = |step: &str| float_fcs(&["Time", "A"], &format!("$TIMESTEP/{step}/"), &[200.0, 100.0]);
    for (steps, step, times) in [(["0.01", "0.5"], "1", [2.0, 100.0]), (["0.01"; 2], "0.01", [200.0; 2])] {
        let (_, keywords, events) = written(&steps.map(file));
        assert_eq!((&*keywords["$TIMESTEP"], [events[0][0], events[1][0]]), (step, times));
    }
}

#[test]
fn a_table_brings_its_features_and_classes_become_codes() {
    let (folder, dataset) = (Folder::new(), load("a,b,kind\n1.5,20,T/NK|细胞\n3,40,B\n"));
    let cluster = Column::new("cluster", Values::Integers(vec![Some(-1), Some(4)]));
    let (path, notes) = write(&folder, &dataset, &[cluster]);
    assert_eq!(rows(&as_stored(&path)), [[1.5, 20.0, 0.0, -0.5, 1.0, -1.0], [3.0, 40.0, 1.0, 0.5, 2.0, 4.0]]);
    assert!(notes.contains("2 = B"), "{notes}");
    assert_eq!(label(&read_map(&path, &Default::default()).unwrap(), "kind"), ["T/NK|细胞", "B"]);
}

#[test]
fn chunks_keep_their_places_in_the_file() {
    let (folder, count) = (Folder::new(), 1_100_000);
    let values: Vec<_> = (0..count).map(|event| event as f32).collect();
    let (input, output) = (folder.file("a.fcs", float_fcs(&["CD3"], "", &values)), folder.path("out.fcs"));
    let (mut writer, mut chunks) = (MapWriter::create(Some(&output), "tsne", Default::default()).unwrap(), 0);
    for chunk in read_chunks(&[input], &Default::default()).unwrap().map(Result::unwrap) {
        writer.write(&map_of(&chunk), &chunk, &[]).unwrap();
        chunks += 1;
    }
    writer.finish().unwrap();
    let last = as_stored(&output).select_samples(&[count - 1]).unwrap();
    assert_eq!((chunks, rows(&last)[0][0], rows(&last)[0][3]), (2, 1_099_999.0, 1_099_999.0));
}

#[test]
fn an_input_that_has_changed_is_refused() {
    let folder = Folder::new();
    let dataset =
        read(&[folder.file("a.fcs", float_fcs(&["A"], "", &[1.0, 2.0]))], &Default::default()).unwrap();
    folder.file("a.fcs", float_fcs(&["A"], "", &[2.0, 1.0, 3.0]));
    assert_says(
        write_map(Some(&folder.path("out.fcs")), "umap", &map_of(&dataset), &dataset, &[]),
        &["changed on disk"],
    );
    assert_eq!(folder.count(), 1);
}
