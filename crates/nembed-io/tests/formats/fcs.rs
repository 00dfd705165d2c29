use nembed_io::{Content, Dataset, read};
use proptest::prelude::*;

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
    assert_refused(file("2,B,C,1,0,0.5,1"), &["lacks (C)"]);
    assert_eq!(rows(&load(file("2,B,C,1,0.5,0,1"))), [[35.0, 105.0]]);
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

fn names(dataset: &Dataset) -> Vec<String> {
    dataset.feature_names.clone().unwrap()
}

/// A file whose HEADER and TEXT each place `data`, which lies at byte 1000 between padding and a `tail`.
fn placed(header: [usize; 2], text: [usize; 2], data: &[u8], tail: &[u8]) -> Vec<u8> {
    let keywords = format!(
        "/$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/1/$P1N/A/$P1B/32/$TOT/{}/$BEGINDATA/{}/$ENDDATA/{}/",
        data.len() / 4,
        text[0],
        text[1]
    );
    let offsets = [58, 57 + keywords.len(), header[0], header[1], 0, 0].map(|offset| format!("{offset:8}"));
    [format!("{:1000}", format!("FCS3.0    {}{keywords}", offsets.concat())).as_bytes(), data, tail].concat()
}

#[test]
fn a_header_that_is_capped_or_zero_leaves_the_place_to_the_text() {
    let data = [123.25f32, 456.5].map(f32::to_le_bytes).concat();
    for header in [[1000, 99_999_999], [0, 0], [1000, 0], [99_999_999, 99_999_999]] {
        assert_eq!(rows(&load(placed(header, [1000, 1007], &data, b""))), [[123.25], [456.5]], "{header:?}");
    }
    assert_eq!(rows(&load(placed([1000, 99_999_999], [0, 0], &data, b""))), [[123.25], [456.5]]);
}

#[test]
fn two_places_that_nothing_tells_apart_are_refused() {
    let mut file = placed([1000, 1007], [1004, 1011], &[0xaa; 8], &[0xaa; 40]);
    file[990..1000].fill(0xaa);
    assert_refused(file, &["HEADER", "byte 1000", "TEXT", "byte 1004"]);
}

#[test]
fn a_file_without_events_joins_others() {
    let folder = Folder::new();
    let paths = [
        folder.file("a.fcs", float_fcs(&["A"], "", &[])),
        folder.file("b.fcs", float_fcs(&["A"], "", &[3.0])),
    ];
    assert_eq!(rows(&read(&paths, &Default::default()).unwrap()), [[3.0]]);
}

#[test]
fn clocks_counters_and_results_are_not_markers() {
    let others = [
        "HDR-T",
        "HDR-CE",
        "Clock",
        "TIME1",
        "P5=Time (102.40 sec.)",
        "Event #",
        "SortIndex",
        "Original_ID",
        "SampleID",
        "FlowSOM",
        "cluster_id",
        "tSNE1",
        "UMAP_2",
        "FITC.W",
        "FSC.A",
        "PE.H",
    ];
    let markers = ["TIM-3", "ID2", "PC5-A", "MHC class II", "PE.A", "DAPI-A"].map(String::from);
    let all: Vec<_> = others.into_iter().chain(markers.iter().map(String::as_str)).collect();
    assert_eq!(names(&load(float_fcs(&all, "", &vec![100.0; all.len()]))), markers);

    let types = "$P1TYPE/Time/$P2TYPE/Index/$P3TYPE/Classification/$P4TYPE/Raw_Fluorescence/$P5TYPE/Side Scatter/\
                 $P6TYPE/Unmixed Fluorescence/$P7FEATURE/Eccentricity/";
    assert_eq!(names(&load(float_fcs(&["A", "B", "C", "D", "E", "F", "G"], types, &[100.0; 7]))), ["F"]);
}

#[test]
fn controls_are_no_markers_on_any_instrument_unless_there_is_nothing_else() {
    let kept = |channels: &[&str]| names(&load(float_fcs(channels, "", &vec![70.0; channels.len()])));
    assert_eq!(
        kept(&["CD3", "DNA1", "DNA2", "Cisplatin", "Beads", "BC1", "Residual", "Ki67"]),
        ["CD3", "Ki67"]
    );
    assert_eq!(kept(&["V1-A=Live Dead", "V2-A=DAPI", "Zombie NIR-A", "DAPI-A=CD45"]), ["CD45"]);
    assert_eq!(kept(&["Ir191Di", "Pt195Di", "Ce140Di", "Nd142Di", "Er170Di"]), ["Nd142Di", "Er170Di"]);
    assert_eq!(kept(&["Nd142Di=142Nd_AR", "Er170Di=ID2", "Ir191Di=Cell-ID", "Nd150Di"]), ["142Nd_AR", "ID2"]);
    assert_eq!(kept(&["FSC-A", "FL2-A=DNA"]), ["DNA"]);
}

#[test]
fn a_clock_or_a_class_is_told_by_its_values_under_any_name() {
    let mut noise = Noise(1);
    let event = |event: usize| {
        [(event % 150) as f32 * 2.5, (event % 3) as f32, noise.next(900.0), event as f32 + 0.5]
    };
    let values: Vec<_> = (0..300).flat_map(event).collect();
    // The last one rises too, but is named as a marker, by which the events may have been sorted.
    assert_eq!(names(&load(float_fcs(&["Zeit", "Typ", "Actin", "CD3"], "", &values))), ["Actin", "CD3"]);
}

#[test]
fn mass_cytometry_is_recognized_however_it_was_renamed() {
    let kept = |channels: &[&str]| {
        let dataset = load(float_fcs(channels, "", &vec![70.0; channels.len()]));
        assert_eq!(dataset.content, Content::Cytometry { cofactor: 5.0 }, "{channels:?}");
        names(&dataset)
    };
    let controls =
        ["Pd102Di=102Pd_BC1", "Ir193Di=DNA2", "Ce140Di=EQBeads", "Pt195Di=Live_Dead", "BCKG190Di", "Mo95Di"];
    let markers = ["Yb171Di=171Yb_DNAM-1", "Nd142Di=DNA-PKcs", "Er170Di=dsDNA"];
    assert_eq!(kept(&[&controls[..], &markers].concat()), ["171Yb_DNAM-1", "DNA-PKcs", "dsDNA"]);
    assert_eq!(kept(&["CD19_Nd142", "empty_I127", "DNA1_Ir191", "89Y_CD45"]), ["CD19_Nd142", "89Y_CD45"]);
    assert_eq!(kept(&["CD3(Cd110)Dd", "DNA(Ir191)Dd", "(Xe131)Dd"]), ["CD3(Cd110)Dd"]);
    assert_eq!(kept(&["CD3=170Er_CD3", "CD4=145Nd_CD4"]).len(), 2);

    let mut noise = Noise(2);
    let ions: Vec<_> = (0..400).map(|_| (noise.next(300.0) - 100.0).max(0.0)).collect();
    assert_eq!(load(float_fcs(&["CD3", "CD4"], "", &ions)).content, Content::Cytometry { cofactor: 5.0 });
    let flow = load(float_fcs(&["Cd115", "Cd110", "CD114", "Y585-A"], "", &[70.0; 4]));
    assert_eq!(flow.content, Content::Cytometry { cofactor: 150.0 });
}

#[test]
fn keywords_may_be_latin_1_or_utf_8() {
    let stains = ["IFNß", "Fluor®", "Contrôle", "TCRß PE"];
    for stain in stains {
        let mut file =
            float_fcs(&[&format!("A={}", stain.replace(|char: char| !char.is_ascii(), "?"))], "", &[1.0]);
        let place = file.iter().position(|&byte| byte == b'?').unwrap();
        file[place] = stain.chars().find(|char| !char.is_ascii()).unwrap() as u8;
        let dataset = load(file);
        assert_eq!(names(&dataset), [stain]);
        assert_notes(&dataset, "windows-1252");
    }
    assert_eq!(names(&load(float_fcs(&["A=TCRγδ"], "", &[1.0]))), ["TCRγδ"]);
}

#[test]
fn the_supplemental_text_need_not_begin_with_the_delimiter() {
    for supplement in ["/$P1S/CD4/", "$P1S/CD4/", "|$P1S|CD4|"] {
        let end = 999 + supplement.len();
        let mut file = float_fcs(&["B"], &format!("$BEGINSTEXT/1000/$ENDSTEXT/{end}/"), &[1.0]);
        let own_stain = file.windows(4).position(|keyword| keyword == b"$P1S").unwrap();
        file[own_stain] = b'#';
        file.resize(1000, b' ');
        file.extend(supplement.bytes());
        assert_eq!(names(&load(file)), ["CD4"], "{supplement}");
    }
}

#[test]
fn the_standard_s_short_names_are_no_markers() {
    let channels = ["CS", "FS", "SS", "AE", "CV", "TIME", "FL1", "CV450-A"];
    assert_eq!(names(&load(float_fcs(&channels, "", &[1.0; 8]))), ["FL1", "CV450-A"]);
}

#[test]
fn floats_have_32_or_64_bits() {
    let file = fcs("$BYTEORD/1,2,3,4/$DATATYPE/F/$PAR/1/$TOT/2/$P1N/A/$P1B/16/", &[0; 8]);
    assert_refused(file, &["16 bits"]);
}

#[test]
fn events_may_be_digits_of_a_fixed_width_or_between_separators() {
    let file = |widths: [&str; 2], data: &str| {
        let [first, second] = widths;
        let keywords = format!(
            "$BYTEORD/1,2,3,4/$DATATYPE/A/$PAR/2/$TOT/2/$P1N/A/$P1B/{first}/$P1R/1024/$P1E/4,1/$P2N/B/$P2B/{second}/"
        );
        fcs(&keywords, data.as_bytes())
    };
    assert_eq!(rows(&load(file(["4", "2"], "051299 256 0"))), [[100.0, 99.0], [10.0, 0.0]]);
    assert_eq!(rows(&load(file(["*", "*"], "512,99,, ,\r\n256\t0\n"))), [[100.0, 99.0], [10.0, 0.0]]);
    assert_refused(file(["4", "2"], "0512xx025600"), &["not a whole number"]);
    assert_refused(file(["*", "*"], "512,99,256"), &["truncated"]);
    assert_refused(file(["*", "2"], "512,99,256,00"), &["fixed width"]);
}

#[test]
fn the_pdp_11_puts_the_high_word_first() {
    let keywords = "$BYTEORD/3,4,1,2/$DATATYPE/I/$PAR/2/$P1N/A/$P1B/32/$P2N/B/$P2B/16/";
    assert_eq!(rows(&load(fcs(keywords, &[3, 0, 1, 2, 5, 1]))), [[f64::from(0x0003_0201), 261.0]]);
}

#[test]
fn a_logarithmic_channel_needs_its_range() {
    let file = fcs("$BYTEORD/1,2,3,4/$DATATYPE/I/$PAR/1/$P1N/A/$P1B/16/$P1R/0/$P1E/4,1/", &[0, 2]);
    assert_refused(file, &["$P1R", "not positive"]);
}

#[test]
fn an_empty_value_hides_no_keyword_that_matters() {
    for keyword in ["$SPILLOVER", "SPILL"] {
        let file = float_fcs(&["A", "B"], &format!("TUBE//{keyword}/2,A,B,1,0.5,0,1/$SRC//"), &[10.0, 105.0]);
        assert_eq!(rows(&load(file)), [[10.0, 100.0]]);
    }
}

const SPILL: &str = "SPILL/2,FITC-A,PE-A,1,0.4,0.2,1/";

/// Events that are bright in the first dye, the second or neither, with noise about zero.
fn dyes(count: usize) -> Vec<f32> {
    let mut noise = Noise(3);
    let mut dye =
        |is_bright: bool| noise.next(200.0) - 100.0 + if is_bright { noise.next(50_000.0) } else { 0.0 };
    (0..count).flat_map(|event| [dye(event % 3 == 0), dye(event % 3 == 1)]).collect()
}

fn flat(dataset: &Dataset) -> Vec<f32> {
    rows(dataset).concat().into_iter().map(|value| value as f32).collect()
}

#[test]
fn compensation_is_done_once() {
    let dyes = dyes(600);
    let measured: Vec<_> =
        dyes.chunks(2).flat_map(|dye| [dye[0] + 0.2 * dye[1], 0.4 * dye[0] + dye[1]]).collect();
    // R respells the channels' names, and not always those of the matrix.
    for channels in [["FITC-A", "PE-A"], ["FITC.A", "PE.A"]] {
        let found = flat(&load(float_fcs(&channels, SPILL, &measured)));
        assert!(found.iter().zip(&dyes).all(|(found, dye)| (found - dye).abs() < 0.05));
    }
    for channels in [["FITC-A", "PE-A"], ["Comp-FITC-A", "Comp-PE-A"], ["<FITC-A>", "<PE-A>"]] {
        let dataset = load(float_fcs(&channels, SPILL, &dyes));
        assert_eq!(flat(&dataset), dyes);
        assert_notes(&dataset, "already compensated");
    }
    let forced = options(|options| options.layer = Some("compensated".into()));
    assert_ne!(flat(&try_with(float_fcs(&["FITC-A", "PE-A"], SPILL, &dyes), &forced).unwrap()), dyes);

    let both = float_fcs(&["FITC-A", "PE-A", "Comp-FITC-A", "Comp-PE-A"], SPILL, &[35.0, 105.0, 10.0, 100.0]);
    assert_eq!(rows(&load(both)), [[10.0, 100.0]]);
}

#[test]
fn a_spillover_keyword_without_numbers_is_no_matrix() {
    for value in ["2,A,B", "2,A,B,", "0"] {
        let dataset = load(float_fcs(&["A", "B"], &format!("$SPILLOVER/{value}/"), &[35.0, 105.0]));
        assert_eq!(rows(&dataset), [[35.0, 105.0]]);
        assert_notes(&dataset, "has no matrix");
    }
    assert_refused(float_fcs(&["A", "B"], "$SPILLOVER/2,A,B,1,0/", &[1.0, 2.0]), &["malformed"]);
}

#[test]
fn transformed_values_are_left_as_they_are() {
    let scaled = |top: f32| dyes(100).iter().map(|dye| (dye / 150.0).asinh() * top / 7.0).collect::<Vec<_>>();
    let biexponential = "transformation/custom/flowCore_$P1Rmax/4096/";
    for (marks, top) in
        [("transformation/custom/", 4.5), ("", 7.0), ("$P1G/2/", 1.0), (biexponential, 4096.0)]
    {
        let dataset = load(float_fcs(&["FITC-A", "PE-A"], &format!("{SPILL}{marks}"), &scaled(top)));
        assert_eq!((flat(&dataset), dataset.content), (scaled(top), Content::Transformed), "{marks}");
    }
    // flowCore's `applied` is about amplifiers, and an instrument's own file is linear however dim.
    for (marks, values) in [("transformation/applied/", dyes(100)), ("$ORIGINALITY/Original/", scaled(7.0))] {
        assert_eq!(
            load(float_fcs(&["FITC-A", "PE-A"], marks, &values)).content,
            Content::Cytometry { cofactor: 150.0 }
        );
    }
    let partly = load(float_fcs(&["FITC-A", "PE-A"], "transformation/custom/", &[2.5, 1500.0]));
    assert_eq!(flat(&partly), [2.5, 10f64.asinh() as f32]);
}

#[test]
fn an_amplifier_that_a_tool_has_undone_is_not_undone_again() {
    let file = |value| float_fcs(&["A"], "$P1E/4,1/$P1R/1024/", &[value]);
    assert_eq!(rows(&load(file(512.0))), [[100.0]]);
    assert_eq!(rows(&load(file(99.5))), [[99.5]]);
}

#[test]
fn panels_are_joined_by_stain_and_then_by_detector() {
    let folder = Folder::new();
    let first = folder.file("a.fcs", float_fcs(&["FITC-A=CD3", "PE-A=HLA-DR"], "", &[1.0, 2.0]));
    let with = |channels: &[&str], features: &[&str]| {
        let second = folder.file("b.fcs", float_fcs(channels, "", &[3.0, 4.0]));
        read(
            &[&first, &second],
            &options(|options| options.features = features.iter().map(|&name| name.into()).collect()),
        )
    };
    let respelled = with(&["PE-A=HLADR", "FITC-A"], &[]).unwrap();
    assert_eq!(
        (rows(&respelled), names(&respelled)),
        (vec![vec![1.0, 2.0], vec![4.0, 3.0]], strings(["CD3", "HLA-DR"]))
    );
    assert_notes(&respelled, "HLADR is HLA-DR");
    assert_eq!(label(&respelled, "event"), ["0", "0"]);
    assert_eq!(rows(&with(&["FITC-A=HLA-DR", "PE-A=CD3"], &[]).unwrap())[1], [4.0, 3.0]);
    assert_says(with(&["FITC-A=CD19", "PE-A=HLA-DR"], &[]), &["CD19", "CD3", "--features"]);
    assert_eq!(rows(&with(&["FITC-A=CD19", "PE-A=HLA-DR"], &["FITC-A", "PE-A"]).unwrap())[1], [3.0, 4.0]);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_right_one_of_two_places_is_taken(
        values in prop::collection::vec(1e3..1e5f32, 30..60),
        shifts in prop_oneof![(-990..90isize, Just(0)), (Just(0), -90..90isize), (-90..90isize).prop_map(|shift| (shift, shift))],
        is_header_wrong: bool,
        tail in prop::sample::select(vec![&b""[..], b"00000000"]),
    ) {
        let data: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let right = [1000, 999 + data.len()];
        let wrong = [right[0].saturating_add_signed(shifts.0), right[1].saturating_add_signed(shifts.1)];
        let [header, text] = if is_header_wrong { [wrong, right] } else { [right, wrong] };
        match try_with(placed(header, text, &data, tail), &Default::default()) {
            Ok(dataset) => prop_assert_eq!(flat(&dataset), values),
            // Only a place that is as long, and a few bytes into the padding or the checksum, can look as right.
            Err(error) => prop_assert!(shifts.0.abs() <= 8 && error.to_string().contains("HEADER"), "{}", error),
        }
    }

    #[test]
    fn integers_of_any_width_and_order_are_read(
        channels in prop::collection::vec((1..5usize, any::<u32>()), 1..6),
        big_endian: bool,
    ) {
        let order = if big_endian { "4,3,2,1" } else { "1,2,3,4" };
        let (mut keywords, mut data) = (format!("$DATATYPE/I/$BYTEORD/{order}/$PAR/{}/", channels.len()), Vec::new());
        for (&(width, value), n) in channels.iter().zip(1..) {
            keywords += &format!("$P{n}B/{}/$P{n}R/{}/", 8 * width, 1u64 << (8 * width - 1));
            data.extend(if big_endian { value.to_be_bytes()[4 - width..].to_vec() } else { value.to_le_bytes()[..width].to_vec() });
        }
        let expected: Vec<_> = channels.iter().map(|&(width, value)| f64::from(value % (1 << (8 * width - 1)))).collect();
        let dataset = try_with(fcs(&keywords, &data), &options(|options| options.as_stored = true)).unwrap();
        prop_assert_eq!(rows(&dataset), [expected]);
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_integers_are_the_same_in_every_layout_and_damage_causes_no_panic(
        values in prop::collection::vec(0..1u32 << 24, 1..20),
        (place, byte) in (any::<prop::sample::Index>(), prop::sample::select(&b"/*09, \xff"[..])),
    ) {
        let data = |write: fn(u32) -> Vec<u8>| values.iter().copied().flat_map(write).collect::<Vec<_>>();
        for (layout, data) in [
            ("I/$P1B/32", data(|value| value.rotate_left(16).to_le_bytes().into())),
            ("A/$P1B/9", data(|value| format!("{value:9}").into())),
            ("A/$P1B/*", data(|value| format!("{value},\n").into())),
        ] {
            let mut file = fcs(&format!("A//B/c/$BYTEORD/3,4,1,2/$PAR/1/$P1N/CD3/$DATATYPE/{layout}/"), &data);
            prop_assert_eq!(flat(&load(&file)), values.iter().map(|&value| value as f32).collect::<Vec<_>>());
            *place.get_mut(&mut file) = byte;
            let _ = try_with(file, &Default::default());
        }
    }
}
