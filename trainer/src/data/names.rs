//! The names of classes and labels: when two are the same, and how they are ordered.

use std::borrow::Cow;
use std::cmp::Ordering;

/// The form in which names are compared: trimmed, with whole numbers written plainly.
pub(crate) fn canonical_name(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    // Without a point or a plus, `2E1` and `007` are more likely codes than numbers.
    if name.contains(['.', '+']) {
        let whole = number(name).filter(|value| value.fract() == 0.0 && value.abs() < 1e15);
        if let Some(value) = whole {
            return Cow::Owned((value as i64).to_string());
        }
    }
    match ["true", "false"]
        .into_iter()
        .find(|word| word.eq_ignore_ascii_case(name))
    {
        Some(word) => Cow::Borrowed(word),
        None => Cow::Borrowed(name),
    }
}

/// Whether two spellings, such as `1` and `1.0`, name one class or label.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    canonical_name(a) == canonical_name(b)
}

/// Numbers by value, and then words.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    let value = |name| number(name).unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then_with(|| a.cmp(b))
}

/// The value of text that spells a finite number.
pub(super) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether a cell is empty, or holds what R, pandas or a spreadsheet writes for no value.
pub(super) fn is_missing(cell: &str) -> bool {
    let marks = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>"];
    let spreadsheet_errors = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    marks.contains(&cell.trim()) || spreadsheet_errors.contains(&cell.trim())
}

/// The text with a point for its decimal comma, if that makes it a number.
pub(super) fn with_decimal_point(text: &str) -> Cow<'_, str> {
    let changed = text.contains(',').then(|| text.replacen(',', ".", 1));
    changed
        .filter(|text| number(text).is_some())
        .map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Whether these distinct values, found in `records` records, are measurements and not classes.
pub(super) fn is_continuous<'a>(distinct: impl Iterator<Item = &'a str>, records: usize) -> bool {
    let numbers: Vec<f64> = distinct.filter_map(number).collect();
    let seldom_repeated = numbers.len() * 2 > records;
    if numbers.iter().any(|value| value.fract() != 0.0) {
        seldom_repeated || numbers.len() > 10
    } else {
        seldom_repeated && numbers.len() > 20
    }
}

/// Users' text for a message: quoted, cut short, and with control characters escaped.
pub(super) fn quoted(text: &str) -> String {
    let mut shown = String::from('`');
    for (index, character) in text.chars().take(61).enumerate() {
        match character {
            _ if index == 60 => shown.push_str("..."),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown + "`"
}

/// The first few names, for a message.
pub(super) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names
        .by_ref()
        .take(12)
        .map(|name| quoted(name.as_ref()))
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A count with its noun: `1 record`, `2 records`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_the_same_however_written_and_codes_are_not_numbers() {
        for spelling in ["1.0", " 1 ", "+1", "1.", "1.000000000000000000e+00"] {
            assert!(same_name(spelling, "1"), "{spelling}");
        }
        assert!(same_name("-0.0", "0") && same_name("TRUE", "True"));
        for (a, b) in [("2E1", "20"), ("1.10", "1.1"), ("a", "A"), ("1.5", "1")] {
            assert!(!same_name(a, b), "{a} {b}");
        }
    }

    #[test]
    fn numbers_sort_by_value_before_words() {
        let mut names = ["b", "10", "-1", "a", "2"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["-1", "2", "10", "a", "b"]);
    }
}
