//! Reading all columns of a Parquet file as text.

use std::fs::File;

use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::Field;
use ::parquet::record::reader::RowIter;

use super::guarded;
use crate::files::table::{Cells, Row};

/// Whether it has a column of one of these names. False too if it cannot be read.
pub fn has_column(file: &File, names: &[&str]) -> bool {
    let found = guarded(|| {
        let reader = SerializedFileReader::new(file.try_clone()?)?;
        let mut columns = reader.metadata().file_metadata().schema_descr().columns().iter();
        Ok(columns.any(|column| names.contains(&&column.name().trim().to_lowercase()[..])))
    });
    found.unwrap_or(false)
}

/// The rows of a file, a batch at a time.
pub struct TextRows {
    rows: RowIter<'static>,
    read: u64,
}

impl TextRows {
    pub fn new(file: File) -> Result<TextRows, String> {
        guarded(|| Ok(TextRows { rows: SerializedFileReader::new(file)?.into_iter(), read: 0 }))
    }

    pub fn take(&mut self, most: usize) -> Result<Vec<Row>, String> {
        guarded(|| {
            let rows = self.rows.by_ref().take(most).map(|row| {
                let fields = row?.into_columns().into_iter();
                let cells =
                    Cells::named(fields.filter_map(|(name, field)| Some((name, text(field)?))));
                self.read += 1;
                Ok(Row { line: self.read, cells: Ok(Some(cells)) })
            });
            rows.collect()
        })
    }
}

pub fn read_table(file: File) -> Result<Vec<Row>, String> {
    TextRows::new(file)?.take(usize::MAX)
}

/// `None` for a value that has parts.
fn text(field: Field) -> Option<String> {
    match field {
        Field::Str(text) => Some(text),
        Field::Bytes(bytes) => bytes.as_utf8().ok().map(Into::into),
        Field::Null => Some(String::new()),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => None,
        plain => Some(plain.to_string()),
    }
}
