//! What a column's name says about it.

/// The words of a name in lower case. `patient_id`, `Patient ID` and `patientId` all give `patient` and `id`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut before = ' ';
    for char in name.chars() {
        if char.is_alphanumeric() {
            if !before.is_alphanumeric() || (before.is_lowercase() && char.is_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(char.to_lowercase()));
        }
        before = char;
    }
    words
}

/// Whether `word` is among the words of `list`.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// What people call a column that identifies the rows.
pub(crate) fn names_rows(name: &str) -> bool {
    const NAMES: &str = "barcode barcodes cell cellbarcode cellid cellname event gene geneid id idref idx iid index name \
                         no obsnames otuid row rowid rowname rownames sample sampleid samplename";
    let letters = words(name).concat();
    letters.is_empty() || among(&letters, NAMES)
}

/// Whether pandas made up the name, for an index that had none.
pub(crate) fn is_made_up(name: &str) -> bool {
    name.starts_with("Unnamed: 0") || name.starts_with("__index_level_")
}

/// Whether whole numbers under this name are identifiers, like `patient_id`, `EntityID` or `Entrez`.
pub(crate) fn names_ids(name: &str) -> bool {
    match &words(name)[..] {
        [first, ..] if first.starts_with("entrez") => true,
        [_, .., last] if among(last, "id ids uid idx barcode") => true,
        [first, second, ..] if first == "id" => second.chars().all(char::is_alphabetic),
        [only] => (only.strip_suffix("id")).is_some_and(|thing| among(thing, GROUPS) || among(thing, ITEMS)),
        _ => false,
    }
}

/// Whether whole numbers under this one word say where a row belongs.
pub(crate) fn names_group(name: &str) -> bool {
    among(
        &name.to_lowercase(),
        "accession batch donor participant patient plate replicate session subject trial well",
    )
}

/// Things that several rows belong to.
const GROUPS: &str = "accession animal batch case cluster customer donor experiment image mouse participant patient \
                      plate replicate run serial session slide subject trial user well";
/// Things that a row can be, and that a measurement can also count, as `cell number` may.
const ITEMS: &str = "cell doc document event feature gene item line obs object observation peak probe record roi row \
                     sample specimen spot";

/// Whether whole numbers under this name number things, like `ImageNumber` or `Cell No.`
pub(crate) fn names_numbering(name: &str, is_distinct: impl Fn() -> bool) -> bool {
    let letters = words(&name.replace('#', " no")).concat();
    ["number", "num", "no", "nr", "index", "idx"].iter().any(|ending| {
        let thing = letters.strip_suffix(ending);
        thing.is_some_and(|thing| among(thing, GROUPS) || (among(thing, ITEMS) && is_distinct()))
    })
}
