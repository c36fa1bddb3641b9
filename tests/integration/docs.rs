//! Docs
