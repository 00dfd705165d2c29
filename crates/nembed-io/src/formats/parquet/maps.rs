//! Finding the maps in a schema.

use ::parquet::basic::{ConvertedType, Repetition, Type};
use ::parquet::schema::types::Type as Node;

/// How far down `path` from `node` a map lies, or a list of records with text in them, as polars stores a map.
///
/// The place of a number in such a list says nothing. Its key does.
pub(super) fn steps_to_map(node: &Node, path: &[String]) -> Option<usize> {
    fn members(node: &Node) -> &[std::sync::Arc<Node>] {
        if node.is_group() { node.get_fields() } else { &[] }
    }
    let inner =
        members(node).iter().find(|member| Some(member.name()) == path.first().map(String::as_str))?;
    let is_map =
        matches!(node.get_basic_info().converted_type(), ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
    let record = match members(inner) {
        [element] => members(element),
        several => several,
    };
    let has_keys = inner.get_basic_info().repetition() == Repetition::REPEATED
        && record
            .iter()
            .any(|member| member.is_primitive() && member.get_physical_type() == Type::BYTE_ARRAY);
    if is_map || has_keys { Some(0) } else { Some(1 + steps_to_map(inner, &path[1..])?) }
}
