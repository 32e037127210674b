//! Finds keys that are written twice in one RON map. `ron` itself keeps the last without a word.

use std::collections::HashSet;

use super::tokens::{Token, tokens};

/// The second and later uses of each key, however it is quoted or escaped. The text must be well formed.
pub fn repeated_keys(text: &str) -> impl Iterator<Item = Token<'_>> {
    // No map follows the last brace, so the long lists of a large file are seldom scanned.
    let scanned = &text[..text.rfind('}').unwrap_or(0)];

    // One entry for each open bracket: the keys so far if it opens a map, and otherwise `None`.
    let mut open_brackets = Vec::new();
    let mut previous = None;
    tokens(scanned).filter_map(move |token| {
        let key: Option<Token> = previous.replace(token);
        match token.text {
            "{" => open_brackets.push(Some(HashSet::new())),
            "(" | "[" => open_brackets.push(None),
            ")" | "]" | "}" => drop(open_brackets.pop()),
            ":" => {
                let keys = open_brackets.last_mut()?.as_mut()?;
                if !keys.insert(key?.unquoted()) {
                    return key;
                }
            }
            _ => {}
        }
        None
    })
}
