//! `loadlint guard`.
