//! Guests, who share a passphrase and are told apart by the names that they log in with.

use unicode_normalization::UnicodeNormalization;

use super::roster::Learner;
use crate::notation::printable;

const MAX_NAME_BYTES: usize = 64;
const FOLDER_PREFIX: &str = "guest.";

/// The guest who logs in with this name, in any capitals. `None` if it cannot be part of a folder's name.
pub fn named(name: &str) -> Option<Learner> {
    let name: String = name.trim().to_lowercase().nfc().collect();
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains('/') || printable(&name) != name {
        return None;
    }
    // Release 0.1.0 numbered its guests' folders, and gave a lone `guest` the first.
    let id = match name.strip_prefix("guest-").map(str::parse::<u32>) {
        _ if name == "guest" => "guest-1".to_owned(),
        Some(Ok(_)) => name,
        _ => format!("{FOLDER_PREFIX}{name}"),
    };
    Some(with_folder(id))
}

pub fn with_folder(id: String) -> Learner {
    let name = id.strip_prefix(FOLDER_PREFIX).unwrap_or(&id).to_owned();
    Learner { login: name.clone(), name, id, ..Learner::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_one_folder_inside_the_class() {
        let folder = |name| named(name).map(|guest| guest.id);
        for (name, id) in
            [("Zoe\u{308}", "guest.zoë"), ("..", "guest..."), ("GUEST", "guest-1"), ("guest-2", "guest-2")]
        {
            assert_eq!(folder(name).unwrap(), id);
        }
        assert_eq!(["", "a/b", "a\x1b[2J", &"a".repeat(65)].map(named), [const { None }; 4]);
    }
}
