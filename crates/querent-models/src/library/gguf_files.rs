//! Picks a model among the GGUF files of a repository or a folder, by their names.

use crate::hub::HubError;

/// The best trade of size for quality first.
const PREFERENCE: [&str; 8] =
    ["Q4_K_M", "Q4_K_S", "Q5_K_M", "Q5_K_S", "Q4_0", "Q6_K", "Q8_0", "F16"];
/// For a file whose name does not tell.
const UNKNOWN_QUANTIZATION: &str = "GGUF";
const FIRST_PART: &str = "-00001-of-";

pub(super) struct GgufModel {
    pub quantization: String,
    /// Whether it is the choice when no quantization is asked for.
    pub preferred: bool,
    /// Several for a split model, in order.
    pub paths: Vec<String>,
}

/// None when there is no GGUF model among `paths`.
pub(super) fn choose(
    name: &str,
    paths: &[&str],
    wanted: Option<&str>,
) -> Result<Option<GgufModel>, HubError> {
    let mut candidates: Vec<(String, &str)> = (paths.iter().copied())
        .filter(|path| starts_a_model(path))
        .map(|path| (quantization_of(path), path))
        .collect();
    if candidates.is_empty() {
        return Ok(None);
    }
    candidates.sort_by_key(|(quantization, path)| {
        let rank = PREFERENCE.iter().position(|preferred| preferred == quantization);
        (rank.unwrap_or(PREFERENCE.len()), path.len(), *path)
    });
    let is_wanted = |quantization: &str| wanted.is_none_or(|wanted| wanted == quantization);
    let Some(position) = candidates.iter().position(|(found, _)| is_wanted(found)) else {
        let mut available: Vec<_> = candidates.into_iter().map(|(found, _)| found).collect();
        available.sort();
        available.dedup();
        let wanted = wanted.unwrap_or_default().to_owned();
        return Err(HubError::NoSuchQuantization { name: name.to_owned(), wanted, available });
    };
    let (quantization, first) = candidates.swap_remove(position);
    let parts = parts_of(first);
    if let Some(missing) = parts.iter().find(|part| !paths.contains(&part.as_str())) {
        return Err(HubError::Incomplete { name: name.to_owned(), file: missing.clone() });
    }
    Ok(Some(GgufModel { quantization, preferred: position == 0, paths: parts }))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Vision projectors and importance matrices come as GGUF files too.
fn starts_a_model(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_matrix = name.contains("imatrix") && quantization_of(path) == UNKNOWN_QUANTIZATION;
    let is_accessory = is_matrix || name.contains("mmproj") || name.starts_with('.');
    let is_first_part =
        split_name(&name).is_none_or(|(stem, _)| name[stem.len()..].starts_with(FIRST_PART));
    name.ends_with(".gguf") && is_first_part && !is_accessory
}

/// The stem and the number of parts in `STEM-00002-of-00003.gguf`.
fn split_name(path: &str) -> Option<(&str, u32)> {
    let is_number = |text: &str| text.len() == 5 && text.bytes().all(|byte| byte.is_ascii_digit());
    let (rest, count) = path.strip_suffix(".gguf")?.rsplit_once("-of-")?;
    let (stem, part) = rest.rsplit_once('-')?;
    (is_number(part) && is_number(count)).then_some((stem, count.parse().ok()?))
}

fn parts_of(first: &str) -> Vec<String> {
    match split_name(first) {
        Some((stem, count @ 1..)) => {
            (1..=count).map(|part| format!("{stem}-{part:05}-of-{count:05}.gguf")).collect()
        }
        _ => vec![first.to_owned()],
    }
}

/// The last word of the path that reads like `Q4_K_M`, `UD-IQ2_XS` or `BF16`.
fn quantization_of(path: &str) -> String {
    let path = path.to_ascii_uppercase();
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let separators = path.rmatch_indices(['-', '.', '_', '/']);
    for start in separators.map(|(index, _)| index + 1).chain([0]) {
        let (before, rest) = path.split_at(start);
        let word = rest.split(|character| !is_in_word(character)).next().unwrap_or(rest);
        let is_quantization = ["Q", "IQ", "TQ", "F", "BF", "FP", "MXFP"]
            .iter()
            .filter_map(|family| word.strip_prefix(family))
            .any(|bits| bits.starts_with(|character: char| character.is_ascii_digit()));
        if is_quantization {
            return if before.ends_with("-UD-") { format!("UD-{word}") } else { word.to_owned() };
        }
    }
    UNKNOWN_QUANTIZATION.to_owned()
}
