//! The options of every command that prints only text or JSON.

use super::model::ModelArgs;

#[derive(clap::Args)]
pub struct CommonArgs {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    #[command(flatten)]
    pub model: ModelArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}
