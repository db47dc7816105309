//! Turns users' names into distinct identifiers for C and Rust.
//!
//! Firmware is compiled against these, so one must not pass to another name after retraining.
//! Case is kept, since `Co` and `CO` or `C` and `c` are different labels, and a clash is settled by
//! a hash of the name and never by its position.

use gknn_core::internal::format::checksum;
use rustc_hash::{FxHashMap, FxHashSet};

/// Endings that the generated files use for constants of their own.
const RESERVED: [&str; 2] = ["COUNT", "NAMES"];

/// For each name, ASCII letters, digits and underscores that can end an identifier.
pub(super) fn endings(names: &[String]) -> Vec<String> {
    let spelled: Vec<String> = names.iter().map(|name| spell(name)).collect();
    let mut uses = FxHashMap::<&str, usize>::default();
    for ending in spelled.iter().map(String::as_str).chain(RESERVED) {
        *uses.entry(ending).or_default() += 1;
    }
    let mut taken: FxHashSet<String> = uses.keys().map(|&ending| ending.to_owned()).collect();
    let mut plain = FxHashSet::from_iter(RESERVED);
    let mut endings = Vec::new();
    for (name, ending) in names.iter().zip(&spelled) {
        let keeps = (ending == name || uses[ending.as_str()] == 1) && plain.insert(ending);
        let mut ending = ending.clone();
        while !keeps && !taken.insert(ending.clone()) {
            ending = format!("{ending}_{:08X}", checksum(&[name.as_bytes()]));
        }
        endings.push(ending);
    }
    endings
}

/// The name's words, joined by underscores. Signs become words, as they tell ions apart.
fn spell(name: &str) -> String {
    let mut spaced = String::new();
    for character in name.chars() {
        match character {
            '+' => spaced += " plus ",
            '-' => spaced += " minus ",
            _ if character.is_ascii_alphanumeric() => spaced.push(character),
            _ if character.is_ascii() => spaced.push(' '),
            _ => spaced += &format!(" u{:04X} ", u32::from(character)),
        }
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    if words.is_empty() {
        "unnamed".to_owned()
    } else {
        words.join("_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(names: &[&str]) -> Vec<String> {
        endings(
            &names
                .iter()
                .map(|&name| name.to_owned())
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn names_stay_readable() {
        assert_eq!(
            of(&["C", "c", "N+", "-1", "1", "(A) low", "é", "*"]),
            [
                "C", "c", "N_plus", "minus_1", "1", "A_low", "u00E9", "unnamed"
            ]
        );
    }

    #[test]
    fn clashes_are_settled_whatever_the_order() {
        let mut names = ["a b", "a_b", "a.b", "N+", "N plus", "COUNT", "", "*"];
        let forward = of(&names);
        assert_eq!(FxHashSet::from_iter(&forward).len(), names.len());
        assert_eq!(forward[1], "a_b");
        assert_ne!(forward[5], "COUNT");
        names.reverse();
        assert!(of(&names).iter().rev().eq(&forward));
    }
}
