//! Writing a dump as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use ::parquet::basic::Compression;
use ::parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use ::parquet::errors::{ParquetError, Result};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use ::parquet::schema::parser::parse_message_type;
use ::parquet::schema::types::Type;

use crate::files::source::Source;
use crate::format::{ColumnKind, Columns, FIELD_END};

const ROW_GROUP_BYTES: usize = 32 << 20;

/// Takes whole rows of fields that each end in [`FIELD_END`].
pub struct FromFields<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    columns: Columns,
    fields: Vec<u8>,
}

fn schema(columns: Columns) -> Result<Type> {
    let fields = columns.iter().map(|(name, kind)| match kind {
        ColumnKind::Text => format!("required binary {name} (STRING); "),
        ColumnKind::OptionalText => format!("optional binary {name} (STRING); "),
        ColumnKind::Count => format!("required int64 {name}; "),
        ColumnKind::Score => format!("required double {name}; "),
    });
    parse_message_type(&format!("message rule {{ {}}}", fields.collect::<String>()))
}

/// Whether a file has the very schema that is written here. Other tools name theirs otherwise.
pub fn is_dump(mut source: Source, columns: Columns) -> bool {
    let Ok(file) = source.spool("", &std::env::temp_dir()) else { return false };
    let is_same = super::guarded(|| {
        let reader = SerializedFileReader::new(file)?;
        Ok(*reader.metadata().file_metadata().schema() == schema(columns)?)
    });
    is_same.unwrap_or(false)
}

/// Keeps the kind of an I/O error, so that a closed pipe is known for one.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    }
}

fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    values: impl Iterator<Item = T::T>,
    presence: Option<&[i16]>,
) -> Result<()> {
    group.next_column()?.map_or(Ok(()), |mut column| {
        column.typed::<T>().write_batch(&values.collect::<Vec<_>>(), presence, None)?;
        column.close()
    })
}

impl<W: Write + Send> FromFields<W> {
    pub fn new(out: W, columns: Columns) -> io::Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer = schema(columns).and_then(|schema| {
            SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
        });
        Ok(FromFields { writer: writer.map_err(to_io)?, columns, fields: Vec::new() })
    }

    fn write_row_group(&mut self) -> Result<()> {
        let fields = ByteArray::from(std::mem::take(&mut self.fields));
        let ends: Vec<_> = memchr::memchr_iter(FIELD_END, fields.data()).collect();
        let field = |at: usize| {
            let start = at.checked_sub(1).map_or(0, |before| ends[before] + 1);
            fields.slice(start, ends[at] - start)
        };
        fn number<N: std::str::FromStr + Default>(field: ByteArray) -> N {
            field.as_utf8().ok().and_then(|text| text.parse().ok()).unwrap_or_default()
        }
        let mut group = self.writer.next_row_group()?;
        for (first, (_, kind)) in self.columns.iter().enumerate() {
            let column = (first..ends.len()).step_by(self.columns.len()).map(field);
            match kind {
                ColumnKind::Text => write_column::<ByteArrayType, W>(&mut group, column, None),
                ColumnKind::OptionalText => {
                    let presence: Vec<_> =
                        column.clone().map(|it| i16::from(!it.is_empty())).collect();
                    let present = column.filter(|it| !it.is_empty());
                    write_column::<ByteArrayType, W>(&mut group, present, Some(&presence))
                }
                ColumnKind::Count => {
                    write_column::<Int64Type, W>(&mut group, column.map(number), None)
                }
                ColumnKind::Score => {
                    write_column::<DoubleType, W>(&mut group, column.map(number), None)
                }
            }?;
        }
        group.close().map(drop)
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.fields.is_empty() {
            self.write_row_group().map_err(to_io)?;
        }
        self.writer.into_inner().map_err(to_io)?.flush()
    }
}

impl<W: Write + Send> Write for FromFields<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.fields.extend_from_slice(bytes);
        if self.fields.len() >= ROW_GROUP_BYTES {
            self.write_row_group().map_err(to_io)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
