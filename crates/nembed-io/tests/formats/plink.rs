//! PLINK's binary genotypes.

use nembed_io::{Content, Dataset, ReadOptions, Result, read};
use proptest::prelude::*;

use crate::support::*;

const FAM: &str = "1 11 0 0 1 -9\n1 12 0 0 2 2\n1 13 11 12 0 1\n2 21 0 0 1 0\n2 22 0 0 2 1\n2 23 21 22 1 2\n";
const BIM: &str = "1\tsnp1\t0\t1\tG\tA\n1\tsnp2\t0\t2\t1\t2\n1\t.\t0\t3\tA\tC\n";
/// The bytes of the example in PLINK's description of the format.
const BED: &[u8] = b"\x6c\x1b\x01\xdc\x0f\xe7\x0f\x6b\x01";

fn read_files(bed: &[u8], bim: &str, fam: &str, options: &ReadOptions) -> Result<Dataset> {
    let folder = Folder::new();
    folder.file("g.v1.bim", bim);
    folder.file("g.v1.fam.gz", gzip(fam));
    read(&[folder.file("g.v1.bed", bed)], options)
}

#[test]
fn genotypes_are_copies_of_the_first_allele() {
    let dataset = read_files(BED, BIM, &FAM.replace('\n', "\r\n"), &Default::default()).unwrap();
    assert_eq!(
        format!("{:?}", rows(&dataset)),
        "[[2.0, 0.0, 0.0], [0.0, NaN, 1.0], [NaN, 1.0, 1.0], [0.0, 0.0, NaN], [0.0, 0.0, NaN], [0.0, 0.0, 2.0]]"
    );
    assert_eq!(dataset.content, Content::Genotypes);
    assert_eq!(dataset.feature_names, Some(strings(["snp1_G", "snp2_1", "1:3_A"])));
    assert_eq!(dataset.sample_names, Some(strings(["11", "12", "13", "21", "22", "23"])));
    assert_eq!(label(&dataset, "SEX"), ["1", "2", "", "1", "2", "1"]);
    assert_eq!(label(&dataset, "PHENOTYPE"), ["", "2", "1", "", "1", "2"]);

    let by_id = options(|options| options.features = strings(["snp2"]));
    let chosen = read_files(BED, BIM, &FAM.replace("\n2 2", "\n2 1"), &by_id).unwrap();
    assert_eq!((chosen.data.cols(), &*chosen.sample_names.unwrap()[3]), (1, "2_11"));
}

#[test]
fn chromosomes_that_not_everybody_has_twice_are_left_out() {
    let kept = |codes: [&str; 3]| {
        let bim: String = codes.iter().map(|code| format!("{code} v{code} 0 1 A C\n")).collect();
        read_files(BED, &bim, FAM, &Default::default()).unwrap().feature_names.unwrap().join(" ")
    };
    assert_eq!(kept(["22", "23", "25"]), "v22_A v25_A");
    assert_eq!(kept(["chr1", "chrX", "chrM"]), "vchr1_A");
    assert_eq!(kept(["23", "26", "29"]), "v23_A v26_A v29_A");
    assert_eq!(kept(["X", "Y", "MT"]), "vX_A vY_A vMT_A");
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let refusal = |bed: &[u8], fam: &str| read_files(bed, BIM, fam, &Default::default());
    assert_says(refusal(&BED[..8], FAM), &["shorter", "6 samples", "3 variants"]);
    assert_says(refusal(&[BED, &[0]].concat(), FAM), &["longer"]);
    assert_says(refusal(BED, &FAM.replace(" 2 2\n", " 2\n")), &["g.v1.fam", "line 2", "5 fields"]);
    assert_refused(BED, &[".bim and .fam"]);
    let folder = Folder::new();
    folder.file("g.bed", BED);
    assert_says(
        nembed_io::check_output(&folder.file("g.bim", BIM), &[folder.path("g.bed")]),
        &["is an input"],
    );
    assert_says(read(&[folder.file("g.fam", FAM)], &Default::default()), &["name", "g.bed"]);
}

proptest! {
    #![proptest_config(seeded(32))]
    #[test]
    fn either_order_of_any_shape_reads_back(people in 1..11usize, variants in 1..11usize, seed: u64, by_variant: bool) {
        let mut noise = Noise(seed);
        let codes: Vec<Vec<u8>> =
            (0..people).map(|_| (0..variants).map(|_| noise.next(4.0) as u8).collect()).collect();
        let turned: Vec<Vec<u8>> = (0..variants).map(|col| codes.iter().map(|row| row[col]).collect()).collect();
        let stored = if by_variant { &turned } else { &codes };
        let pack = |four: &[u8]| four.iter().rev().fold(0, |byte, code| byte << 2 | code);
        let mut bed = vec![0x6c, 0x1b, by_variant.into()];
        bed.extend(stored.iter().flat_map(|row| row.chunks(4).map(pack)));
        let bim: String = (0..variants).map(|row| format!("1 v{row} 0 {row} A C\n")).collect();
        let fam: String = (0..people).map(|row| format!("f{row} p{row} 0 0 1 -9\n")).collect();
        let dataset = read_files(&bed, &bim, &fam, &Default::default()).unwrap();
        let copies = |row: &Vec<u8>| Vec::from_iter(row.iter().map(|&code| [2.0, f64::NAN, 1.0, 0.0][code as usize]));
        prop_assert_eq!(format!("{:?}", rows(&dataset)), format!("{:?}", Vec::from_iter(codes.iter().map(copies))));
        prop_assert_eq!(label(&dataset, "FID").pop(), Some(format!("f{}", people - 1)));
        prop_assert_eq!(dataset.feature_names.unwrap().pop(), Some(format!("v{}_A", variants - 1)));
    }
}
