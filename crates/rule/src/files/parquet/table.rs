//! Reading all columns of a Parquet file as text.

use std::fs::File;

use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::Field;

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

pub fn read_table(file: File) -> Result<Vec<Row>, String> {
    guarded(|| {
        let rows = (1..).zip(SerializedFileReader::new(file)?).map(|(line, row)| {
            let fields = row?.into_columns().into_iter();
            let cells = Cells::named(fields.filter_map(|(name, field)| Some((name, text(field)?))));
            Ok(Row { line, cells: Ok(Some(cells)) })
        });
        rows.collect()
    })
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
