//! The record of what a model has seen.
