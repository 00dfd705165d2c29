//! The channels of cytometers and imagers that measure no marker, as far as their names tell.

pub(crate) mod names;

use super::names::among;
use names::Pulse;

/// A word that makes a control of any name that has it: viability, beads, a barcode or nothing at all.
const CONTROLS: &str = "background barcode barcodes barcoding bc bckg bead beads blank cisplatin cispt dead empty environ \
                        environment fvd fvs intercalator live livedead mcb sytox unused viab viability viable zombie";
/// Stains of DNA and of dead cells. They make a control only among [`FILLERS`]: `DNA1` is one, and `DNA-PKcs` is not.
const DYES: &str = "aad dapi dna draq hoechst iridium ld";
/// Words that name no marker.
const FILLERS: &str = "cell cellid d dd di dye eq ir l na none pt stain";
/// The elements of intercalators, cisplatin, barcodes, beads, and what gas and water bring with them.
const CONTROL_ELEMENTS: &str = "Ar BCKG Ba Ce Cs I Ir Os Pb Pd Pt Rh Ru Sn Xe";

/// The words in a channel's names, apart from their isotopes.
fn plain_words(spellings: &[&str]) -> Vec<String> {
    // An isotope that is not listed, as in `Mo95Di`, names no marker either.
    let named = spellings.iter().filter(|name| names::isotope(name).is_some() || !names::is_dual_count(name));
    let mut words = Vec::from_iter(named.flat_map(|name| names::words(&names::without_isotopes(name))));
    // `Cell-ID` is a brand of controls, while `ID2` is a protein.
    words.dedup_by(|word, before| word == "id" && before == "cell");
    words
}

/// Whether a channel with these names is called after its isotope, and after nothing else.
pub(crate) fn is_unnamed(spellings: &[&str]) -> bool {
    plain_words(spellings).iter().all(|word| among(word, FILLERS))
}

/// Whether a channel with these names tells cells from debris, dead cells, beads or the cells of another sample.
pub(crate) fn is_control(spellings: &[&str]) -> bool {
    let words = plain_words(spellings);
    let is_only_a_dye = words.iter().any(|word| among(word, DYES))
        && words.iter().all(|word| among(word, DYES) || among(word, FILLERS));
    let is_control_element = |name: &&str| {
        let symbol = names::isotope(name).map(|isotope| name[isotope].trim_matches(char::is_numeric));
        symbol.is_some_and(|symbol| among(symbol, CONTROL_ELEMENTS))
    };
    words.iter().any(|word| among(word, CONTROLS))
        || is_only_a_dye
        || words == ["l", "d"]
        || (is_unnamed(spellings) && spellings.iter().any(is_control_element))
}

/// The columns that hold no marker, if `columns` are the names in a cytometer's or an imager's table.
///
/// Any other table has none, since there `Cisplatin` may be a drug, `Pb208` a measurement and `DNA2` a gene.
pub(crate) fn instrument_columns(columns: &[&str]) -> Vec<usize> {
    /// Several times the largest panel, and far fewer than a cell's genes.
    const MOST_CHANNELS: usize = 300;
    const ACQUISITION: &str = "amplitude bcseparationdist beaddist celllength center event eventlength eventnum filenum \
                               mahalanobisdist offset residual time width";
    if columns.len() > MOST_CHANNELS {
        return Vec::new();
    }
    let count = |test: &dyn Fn(&str) -> bool| columns.iter().filter(|name| test(name)).count();
    let has = |wanted: &str| count(&|name| names::squashed(name) == wanted) > 0;
    let begins = |name: &str, word: &str| names::words(name).first().is_some_and(|first| first == word);
    let is_instrument = (count(&|name| begins(name, "fsc")) > 0 && count(&|name| begins(name, "ssc")) > 0)
        || has("eventlength")
        || (has("dna1") && has("dna2"))
        || count(&names::is_dual_count) >= 2
        || (count(&|name| names::antigen(name).is_some()) >= 2 && count(&|name| is_control(&[name])) > 0);
    let is_mass = |name: &str| names::isotope(name).is_some() || names::is_dual_count(name);
    let any_antibody = count(&|name| is_mass(name) && !is_unnamed(&[name]) && !is_control(&[name])) > 0;
    let is_no_marker = |name: &str| {
        among(&names::squashed(name), ACQUISITION)
            || begins(name, "fsc")
            || begins(name, "ssc")
            || names::pulse(name).is_some_and(|(_, pulse)| pulse == Pulse::Width)
            || is_control(&[name])
            || (any_antibody && is_mass(name) && is_unnamed(&[name]))
    };
    (0..columns.len()).filter(|&col| is_instrument && is_no_marker(columns[col])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left_out(header: &str) -> String {
        let columns: Vec<_> = header.split(',').collect();
        Vec::from_iter(instrument_columns(&columns).into_iter().map(|col| columns[col])).join(",")
    }

    #[test]
    fn an_instrument_s_table_has_controls_and_no_other_table_does() {
        for (markers, others) in [
            ("CD3,Ki67,DNA-PKcs,ID2,AR", "Time,Cell_length,DNA1,DNA2,Cisplatin,BC1,beadDist"),
            ("CD3(Er170Di),dsDNA(Nd142Di)", "Event_length,Center,DNA1(Ir191Di),Nd150Di,Xe131Di,Mo95Di"),
            ("Nd142Di,Er170Di", "Ir191Di,Pt195Di,Ce140Di"),
            ("Comp-PE-A :: CD4,DAPI-A,FSCN1", "FSC-A,SSC-H,PE-W,Comp-APC-A :: Live/Dead,L/D,7-AAD"),
            ("CD20,CD8,Podoplanin", "DAPI,Hoechst2,Blank3"),
            ("Cisplatin,Paclitaxel,Time,Width", ""),
            ("Pb206,Pb208,Ce140,Sr88", ""),
        ] {
            assert_eq!(left_out(format!("{markers},{others}").trim_end_matches(',')), others);
        }
    }
}
