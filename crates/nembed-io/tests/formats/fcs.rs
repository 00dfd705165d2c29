use nembed_io::{Content, read};

use crate::support::*;

#[test]
fn amplification_gain_and_flag_bits_are_undone() {
    let keywords = "$BYTEORD/4,3,2,1/$DATATYPE/I/$PAR/2/$P1N/FL1/$P1S/CD4//CD8/$P1B/16/$P1R/1024/$P1E/4,0/\
                    $P2N/FL2/$P2B/8/$P2R/128/$P2E/0,0/$p2g/4/";
    let file = fcs(keywords, &[2, 0, 10, 1, 0, 128 + 2]);
    let dataset = load(&file);
    assert_eq!(rows(&dataset), [[100.0, 2.5], [10.0, 0.5]]);
    assert_eq!(dataset.feature_names, Some(strings(["CD4/CD8", "FL2"])));
    assert_eq!(
        rows(&try_with(file, &options(|options| options.as_stored = true)).unwrap()),
        [[512.0, 10.0], [256.0, 2.0]]
    );
}

#[test]
fn compensation_recovers_the_dyes() {
    // 100 of dye B spills 25 into A, and 10 of dye A spills 5 into B. The matrix lists B first.
    let file = |spill: &str| {
        float_fcs(&["Time", "A", "FSC-A", "B"], &format!("$SPILLOVER/{spill}/"), &[1.0, 35.0, 7.0, 105.0])
    };
    let dataset = load(file("2,B,A,1,0.25,0.5,1"));
    assert_eq!(
        (rows(&dataset), dataset.content),
        (vec![vec![10.0, 100.0]], Content::Cytometry { cofactor: 150.0 })
    );
    assert_notes(&dataset, "compensated with");
    assert_notes(&dataset, "Time, FSC-A");
    assert_refused(file("2,B,A,1,1,1,1"), &["cannot be inverted", "--layer uncompensated"]);
    assert_refused(file("2,B,C,1,0.5,0,1"), &["lacks (C)"]);
    let plain = options(|options| options.layer = Some("uncompensated".into()));
    assert_eq!(rows(&try_with(file("2,B,A,1,1,1,1"), &plain).unwrap()), [[35.0, 105.0]]);
}

#[test]
fn mass_cytometry_keeps_its_markers_and_has_its_own_cofactor() {
    let channels = [
        "Event_length",
        "Nd142Di=142Nd_CD19",
        "Ir191Di=191Ir_DNA1",
        "Xe131Di=131Xe",
        "Yb176Di=CD56",
        "Ce140Di",
        "Residual",
    ];
    let file = float_fcs(&channels, "", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let dataset = load(&file);
    assert_eq!(
        (rows(&dataset), dataset.content),
        (vec![vec![2.0, 5.0]], Content::Cytometry { cofactor: 5.0 })
    );
    let chosen =
        options(|options| (options.features, options.cofactor) = (strings(["Ir191Di", "CD56"]), Some(9.0)));
    let dataset = try_with(file, &chosen).unwrap();
    assert_eq!(
        (rows(&dataset), dataset.content),
        (vec![vec![3.0, 5.0]], Content::Cytometry { cofactor: 9.0 })
    );
}

#[test]
fn several_files_are_labeled_by_name() {
    let folder = Folder::new();
    let paths = [
        folder.file("p.fcs", float_fcs(&["A", "B"], "", &[1.0, 2.0])),
        folder.file("q.fcs", float_fcs(&["B", "A"], "", &[4.0, 3.0])),
    ];
    let dataset = read(&paths, &options(|options| options.labels = strings(["file"]))).unwrap();
    assert_eq!((rows(&dataset), dataset.chosen_labels), (vec![vec![1.0, 2.0], vec![3.0, 4.0]], 1));
    assert_eq!(label(&dataset, "file"), ["p.fcs", "q.fcs"]);
}
