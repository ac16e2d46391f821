//! The options that settle what a table leaves open.

use faultrank::tables::ColumnOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Columns and rows")]
pub(crate) struct Rows {
    /// The column of ids; `index` for pandas's, or `none` to go by row order. Give several if the
    /// files call it differently
    #[arg(long, value_name = "NAME")]
    id_column: Vec<String>,
    /// The first row is the columns' names, even if they are numbers
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
}

impl Rows {
    pub(crate) fn options(&self) -> ColumnOptions {
        let header = (self.header || self.no_header).then_some(self.header);
        ColumnOptions { id_columns: self.id_column.clone(), header, ..ColumnOptions::default() }
    }
}
