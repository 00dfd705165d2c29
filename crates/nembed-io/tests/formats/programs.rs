//! The tables that instruments and their programs write.

use nembed_io::{Content, Dataset, Orientation, Values};

use crate::labels::table;
use crate::support::*;

/// Twelve rows under `header`, whose cells are between bars. Each column has distinct whole numbers in no order.
fn under(header: &str) -> Dataset {
    let cell = |row: usize, col: usize| (20 + (row * 5 + col * 3) % 13).to_string();
    let line = |row| Vec::from_iter((0..header.split('|').count()).map(|col| cell(row, col))).join("\t");
    load(format!("{}\n{}\n", header.replace('|', "\t"), Vec::from_iter((0..12).map(line)).join("\n")))
}

#[test]
fn numbers_that_name_or_locate_a_sample_are_no_features() {
    let tables = [
        ("FID|IID|PAT|MAT|SEX|PHENOTYPE", "rs1_A|rs2_C"),
        ("#FID|IID|SID", "PC1|PC2"),
        ("label|Group|numOtus", "Otu001|Otu002"),
        (
            "ImageNumber|ObjectNumber|Metadata_Site|Location_Center_X|AreaShape_Center_Y|AreaShape_BoundingBoxMinimum_X|\
             Number_Object_Number|Parent_Nuclei|Neighbors_FirstClosestObjectNumber_5|Location_MaxIntensity_X_DNA",
            "AreaShape_Area|AreaShape_BoundingBoxArea|Intensity_MeanIntensity_DNA",
        ),
        ("Object ID|Centroid X µm|Centroid Y µm", "Nucleus: Area|Cell: CD3 mean|Cell: CD8 mean"),
        ("CellID|X_centroid|Y_centroid", "CD3|CD8|Area"),
        (
            "cell_id|x_centroid|y_centroid|control_probe_counts|unassigned_codeword_counts",
            "transcript_counts|cell_area",
        ),
        ("fov|cell_ID|CenterX_local_px|CenterY_global_px|Negative1", "Area|Mean.CD45|Max.CD45"),
        ("EntityID|fov|center_x|center_y|min_x|max_y", "volume|anisotropy"),
        ("Object Id|XMin|XMax|YMin|YMax", "DAPI Nucleus Intensity|Cell Area"),
        ("cell_id|x|y", "CD3|CD8|CD20"),
        ("Cell X Position|Cell Y Position", "CD3|CD8"),
        ("centroid-0|centroid-1|bbox-0", "area|perimeter|solidity"),
        ("X|Y|XM|YM|Slice", "Area|Mean|Perim."),
        ("Time|FSC-A|SSC-A|Comp-APC-A :: Live/Dead", "Comp-PE-A :: CD4|Comp-FITC-A :: CD8"),
        ("Time|Event_length|DNA1|DNA2|Cisplatin", "CD3|CD4"),
        ("Row|Column|Field", "OD600|GFP|RFP"),
        ("array_row|array_col|pxl_row_in_fullres", "Gad1|Sst|Vip"),
    ];
    for (describing, measuring) in tables {
        let dataset = under(&format!("{describing}|{measuring}"));
        assert_eq!(dataset.feature_names.as_ref().unwrap().join("|"), measuring);
        let is_kept = |name: &str| {
            dataset.names_heading.as_deref() == Some(name)
                || dataset.labels.iter().any(|column| column.name == name)
        };
        assert!(describing.trim_start_matches('#').split('|').all(is_kept), "{describing}");
    }
}

#[test]
fn a_position_is_no_name() {
    assert_eq!(under("Centroid X|Centroid Y|CD3|CD4").sample_names, None);
}

#[test]
fn the_same_words_elsewhere_are_measurements() {
    for header in [
        "age|sex|phenotype|mat",
        "carat|depth|x|y|z",
        "center_x|center_y|radius",
        "position_x|position_y|position_z|speed",
        "x_min|x_max|x_mean|spectral_centroid|time|width",
        "DNA2|ERCC1|REV1|CON|blank|negative1|AFFX-SNP_1__rs2_A|POS_TAG",
    ] {
        assert_eq!(under(header).feature_names.unwrap().join("|"), header);
    }
}

#[test]
fn plink_names_people_by_their_iid() {
    let components = ["0.25 -0.5", "-0.125 0.5", "0.75 0.0625"];
    let files = [
        ("", ["7001 7001", "5002 5002", "9003 9003"], "5002"),
        ("", ["0 7001", "0 5002", "0 9003"], "5002"),
        ("", ["fa 7001", "fb 5002", "fc 9003"], "5002"),
        ("", ["4 1", "4 2", "9 1"], "4_2"),
        ("FID IID PC1 PC2\n", ["fa pa", "fb pb", "fc pc"], "pb"),
        ("#IID PC1 PC2\n", ["7001", "5002", "9003"], "5002"),
    ];
    for (header, ids, second) in files {
        let body: String =
            ids.iter().zip(components).map(|(ids, values)| format!("{ids} {values}\n")).collect();
        let dataset = load(format!("{header}{body}"));
        assert_eq!(rows(&dataset), [[0.25, -0.5], [-0.125, 0.5], [0.75, 0.0625]], "{body}");
        assert_eq!(dataset.sample_names.unwrap()[1], second);
    }
    assert_eq!(under("FID|IID|PAT|MAT|SEX|PHENOTYPE|rs1_A|rs2_C").content, Content::Genotypes);
}

#[test]
fn some_programs_put_the_samples_in_columns() {
    let tables = [
        ("Geneid|Chr|Start|End|Strand|Length", "a.bam|b.bam"),
        ("CHR|SNP|(C)M|POS|COUNTED|ALT", "0_p1|0_p2"),
        ("Protein.Group|N.Sequences|N.Proteotypic.Sequences", "a.raw|b.raw"),
        (
            "Protein IDs|Majority protein IDs|Peptides a|Score|Intensity|Intensity a|id",
            "LFQ intensity a|LFQ intensity b",
        ),
        ("Protein IDs|Majority protein IDs|Intensity|iBAQ a", "Intensity a|Intensity b"),
    ];
    for (describing, samples) in tables {
        let dataset = under(&format!("{describing}|{samples}"));
        assert_eq!((dataset.sample_names.unwrap().join("|"), dataset.data.cols()), (samples.into(), 12));
    }
    let flagged = format!(
        "Protein IDs\tMajority protein IDs\tIntensity a\tIntensity b\tReverse\n{}REV__P\tP\t1\t2\t+\n",
        (0..1200).map(|row| format!("P{row}\tP\t5\t{row}.5\t\n")).collect::<String>()
    );
    assert_eq!(rows(&load(flagged)).iter().map(Vec::len).collect::<Vec<_>>(), [1200, 1200]);
    assert_eq!(under("sample|otu_id|depth|count").orientation, Orientation::Rows);
}

#[test]
fn controls_are_no_features() {
    let controls = "Blank-12|BLANK_0006|NegControlProbe_00042|NegControlCodeword_0500|UnassignedCodeword_0001|NegPrb3|\
                    SystemControl17|ERCC-00002|REV__P1|P02768;CON__P02768|POS_A(128)|NEG_H|AFFX-BioB-5_at";
    let dataset = under(&format!("Gad1|{controls}|Sst"));
    assert_eq!(dataset.feature_names, Some(strings(["Gad1", "Sst"])));
    assert_notes(&dataset, "Blank-12, BLANK_0006");

    let cosmx = "fov,cell_ID,Gad1,Sst,NegPrb1\n1,0,900,800,70\n1,1,3,4,0\n2,0,700,600,50\n2,1,5,6,1\n";
    assert_eq!(rows(&load(cosmx)), [[3.0, 4.0], [5.0, 6.0]]);
    assert_eq!(load(cosmx).sample_names.unwrap(), ["1_1", "2_1"]);
    let expected = options(|options| options.expected = strings(["Gad1", "Sst", "NegPrb1"]));
    assert_eq!(try_with(cosmx, &expected).unwrap().data.cols(), 3);
    assert_notes(&load("gene,a,b\ng1,1,2\n__no_feature,70,90\n"), "--samples columns");
}

#[test]
fn a_table_of_qiime_has_its_samples_in_columns() {
    for (samples, taxa) in [
        (["gut", "skin"], ["4b5e", "fe30"]),
        (["10317.010", "7"], ["4b5e", "fe30"]),
        (["1", "2"], ["4479946", "17"]),
    ] {
        for taxonomy in [["", "", ""], ["\ttaxonomy", "\tk__Bacteria; p__Firmicutes", "\tk__Archaea; p__"]] {
            let text = format!(
                "# Constructed from biom file\n#OTU ID\t{}{}\n{}\t5.0\t0.0{}\n{}\t1.0\t12.0{}",
                samples.join("\t"),
                taxonomy[0],
                taxa[0],
                taxonomy[1],
                taxa[1],
                taxonomy[2]
            );
            for text in [&text, text.split_once('\n').unwrap().1, &text.replace('\t', ",")] {
                let dataset = load(text);
                assert_eq!(rows(&dataset), [[5.0, 1.0], [0.0, 12.0]], "{text}");
                assert_eq!(dataset.sample_names, Some(strings(samples)), "{text}");
                assert_eq!(dataset.feature_names, Some(strings(taxa)), "{text}");
                let found = dataset.feature_labels.iter().find(|column| column.name == "taxonomy");
                assert_eq!(
                    found.map(|column| column.values.text_at(1)).unwrap_or_default(),
                    taxonomy[2].trim()
                );
            }
        }
    }
}

#[test]
fn the_metadata_of_qiime_follow_their_directives() {
    let body = "#q2:types\tCategorical\tnumeric\t\n#q2:missing\t\tINSDC:missing\t\n\
                r\t10\t1.5\tgut\n# a comment, with\ta tab\nq\t9\tnot collected\n\np\t10\t3\tskin\t\n";
    for id in ["sample-id", "#SampleID"] {
        let text = format!("# made by hand\n{id}\tsubject\tdays\tsite\n{body}");
        for text in [text.replace('\n', "\r\n"), text.replace(", ", " ").replace('\t', ",")] {
            let read = table("metadata.tsv", text).unwrap();
            let cells = |col: usize| read.columns[col].values.to_text().join("/");
            assert_eq!([0, 1, 2, 3].map(cells), ["r/q/p", "10/9/10", "1.5//3", "gut//skin"]);
            assert!(
                matches!(&read.columns[1].values, Values::Categories(classes) if classes.levels() == ["9", "10"])
            );
            assert!(matches!(read.columns[2].values, Values::Numbers(_)) && read.keys == [0]);
        }
    }
    let old = table("map.txt", "#SampleID\tsite\n#A study of sites\np\tgut\nq\tskin\n").unwrap();
    assert_eq!((&*old.columns[1].name, old.rows()), ("site", 2));
}
