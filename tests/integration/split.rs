//! `loadlint split`.
