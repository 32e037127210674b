//! RON as people write it, and edits that keep its comments.
