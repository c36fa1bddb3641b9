//! `loadlint fix`.
