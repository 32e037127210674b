//! What commands may write over, and how they fail.
