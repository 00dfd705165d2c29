//! MuData: an AnnData for each modality under `mod`, and at the root what they share.

use crate::base::Result;
use crate::formats::hierarchy::frame::Frame;
use crate::formats::hierarchy::store::Store;

/// The names of the modalities; none for an AnnData.
pub(super) fn modalities(store: &dyn Store) -> Vec<String> {
    store.children("mod")
}

/// What the paths in data set `number` begin with. The root is 0, and the modalities count from 1.
pub(super) fn prefix(store: &dyn Store, number: usize) -> String {
    let modality = number.checked_sub(1).and_then(|place| modalities(store).into_iter().nth(place));
    modality.map_or(String::new(), |name| format!("mod/{name}/"))
}

/// The number of the only modality, or of the one that is called as gene expression is.
pub(super) fn main_modality(modalities: &[String]) -> Option<usize> {
    const GENES: [&str; 4] = ["rna", "gex", "gene expression", "gene_expression"];
    let is_main = |name: &String| modalities.len() == 1 || GENES.contains(&name.to_lowercase().as_str());
    modalities.iter().position(is_main).map(|place| place + 1)
}

/// Adds the root's columns of `obs` to a modality's own.
pub(super) fn add_shared_labels(store: &dyn Store, modality: &str, obs: &mut Frame) -> Result<()> {
    let mut shared = Frame::anndata(store, "obs")?;
    let (Ok(places), Some(all), Some(own)) =
        (store.array(&format!("obsmap/{modality}")), shared.rows(), obs.rows())
    else {
        return Ok(());
    };
    shared.check(all)?;
    obs.inherit_unread(&shared);
    // For each cell of the root, its row in the modality from 1, or 0.
    let places = places.numbers(0..all)?;
    let mut rows = vec![None; own.min(all)];
    for (row, place) in places.into_iter().enumerate() {
        rows.get_mut((place as usize).wrapping_sub(1)).into_iter().for_each(|slot| *slot = Some(row));
    }
    for mut column in shared.read(0..all)?.1 {
        if rows.len() == own
            && !obs.has_column(&column.name)
            && !column.name.starts_with(&format!("{modality}:"))
        {
            column.values = column.values.select(&rows);
            obs.push(column);
        }
    }
    Ok(())
}
