//! Reading the antecedents, consequents and counts of a Parquet file, some rows at a time.

use std::fs::File;

use ::parquet::basic::{ConvertedType, LogicalType, Type};
use ::parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use ::parquet::data_type::{ByteArray, DataType};
use ::parquet::errors::ParquetError;
use ::parquet::file::metadata::FileMetaData;
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::schema::types::ColumnDescPtr;

use super::guarded;
use crate::draft::Drafts;
use crate::files::CountColumn;
use crate::files::amount_kind::AmountKind;
use crate::files::count::Grouping;
use crate::files::layout::position;
use crate::files::lines::Flaw;
use crate::files::partition::Partition;

const ROWS_A_BATCH: usize = 8192;

/// One value of a column.
#[derive(Clone)]
enum Value {
    Null,
    Text(ByteArray),
    /// Digits, and how many of them follow the decimal mark.
    Decimal(i128, i32),
    Float(f64),
}

impl Value {
    fn text(&self) -> Result<std::borrow::Cow<'_, str>, &'static str> {
        Ok(match self {
            Value::Null => "".into(),
            Value::Text(bytes) => {
                simdutf8::basic::from_utf8(bytes.data()).or(Err("bytes that are not UTF-8"))?.into()
            }
            Value::Decimal(digits, 0) => digits.to_string().into(),
            Value::Decimal(digits, scale) => format!("{digits}e-{scale}").into(),
            Value::Float(number) => number.to_string().into(),
        })
    }
}

/// Rows that follow each other, by column.
pub struct Rows {
    /// Counting from 1.
    pub first: u64,
    columns: Vec<Vec<Value>>,
    figure: AmountKind,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Drafts a row's rule, and gives its count. A flaw's column is the rule file's, 1 to 3.
    pub fn read(&self, row: usize, drafts: &mut Drafts) -> Result<u64, Flaw> {
        let flaw = |at: usize, cause: String| Flaw { column: at + 1, cause };
        let text = |at: usize| self.columns[at][row].text().map_err(|cause| flaw(at, cause.into()));
        let count = match self.columns.get(2).map(|cells| &cells[row]) {
            None => Ok(1),
            Some(&Value::Decimal(count @ 0..1_000_000_000, 0))
                if self.figure == AmountKind::Count =>
            {
                Ok(count as u64)
            }
            Some(Value::Text(_)) => self.figure.parse(&text(2)?, Grouping::Possible),
            Some(_) => self.figure.parse(&text(2)?, Grouping::Impossible),
        };
        let count = count.map_err(|cause| flaw(2, cause))?;
        let parsed = drafts.parse([&text(0)?, &text(1)?], &[]);
        parsed.map(|()| count).map_err(|(side, error)| {
            flaw(side as usize, format!("at character {}: {}", error.column, error.problem))
        })
    }

    /// A row as a line of TSV, for the file of rejects.
    pub fn line(&self, row: usize) -> String {
        let cell = |at: usize| {
            self.columns
                .get(at)
                .map_or("1".into(), |it| it[row].text().unwrap_or_default().replace('\t', " "))
        };
        [0, 1, 2].map(cell).join("\t")
    }
}

/// The columns that stand in the names of a file's folders.
pub struct Folders<'a> {
    /// Those that are read, unless the file has them itself.
    pub values: &'a Partition,
    /// The names of all that are known to be the table's.
    pub names: &'a [String],
}

/// Where the antecedents, the consequents or the counts are.
enum Origin {
    Column(usize),
    Folder(Value),
}

pub struct ParquetFile {
    reader: SerializedFileReader<File>,
    wanted: Vec<Origin>,
    figure: AmountKind,
    next_group: usize,
    /// The file's own among the wanted columns, in the current row group.
    open: Vec<(ColumnReader, ColumnDescPtr)>,
    rows_read: u64,
}

/// The columns in which pandas has stored an index with no name.
pub fn is_unnamed_index(name: &str) -> bool {
    name.starts_with("__index_level_")
}

/// Finds the two sides and then the figures, if there are any.
fn origins(
    file: &FileMetaData,
    folders: &Folders<'_>,
    count: &CountColumn,
    figure: AmountKind,
) -> Result<Vec<Origin>, String> {
    let columns = file.schema_descr().columns();
    let own: Vec<_> =
        (0..columns.len()).filter(|&at| !is_unnamed_index(columns[at].name())).collect();
    let mut names: Vec<_> =
        own.iter().map(|&at| columns[at].path().string().trim().to_lowercase()).collect();
    for name in folders.values.keys().chain(folders.names) {
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    let side = |name| {
        position(&names, name)?
            .ok_or_else(|| format!("it has no `{name}` column, only `{}`", names.join("`, `")))
    };
    let wanted =
        [side("antecedent")?, side("consequent")?].into_iter().chain(count.among(&names, figure)?);
    let origins = wanted.enumerate().map(|(place, at)| match own.get(at) {
        Some(&at) => check_type(&columns[at], place == 2).map(|()| Origin::Column(at)),
        None => {
            let value = folders.values.get(&names[at]).map_or("", String::as_str);
            Ok(Origin::Folder(Value::Text(value.into())))
        }
    });
    origins.collect()
}

fn check_type(column: &ColumnDescPtr, is_figure: bool) -> Result<(), String> {
    let is_text = column.physical_type() == Type::BYTE_ARRAY;
    let is_time = matches!(
        column.logical_type_ref(),
        Some(LogicalType::Date | LogicalType::Time { .. } | LogicalType::Timestamp { .. })
    );
    let is_number = !is_time
        && !matches!(column.physical_type(), Type::BOOLEAN | Type::INT96)
        && (column.physical_type() != Type::FIXED_LEN_BYTE_ARRAY
            || column.converted_type() == ConvertedType::DECIMAL);
    if column.max_rep_level() == 0 && (is_text || (is_figure && is_number)) {
        return Ok(());
    }
    let expected = if is_figure { "numbers" } else { "strings" };
    Err(format!("its column `{}` must hold {expected}", column.name()))
}

impl ParquetFile {
    pub fn new(
        file: File,
        folders: &Folders<'_>,
        count: &CountColumn,
        figure: AmountKind,
    ) -> Result<ParquetFile, String> {
        let reader = guarded(|| SerializedFileReader::new(file))?;
        let wanted = origins(reader.metadata().file_metadata(), folders, count, figure)?;
        if wanted.iter().all(|origin| matches!(origin, Origin::Folder(_))) {
            return Err("its folders' names hold the whole rule, and it holds no part of it".into());
        }
        Ok(ParquetFile { reader, wanted, figure, next_group: 0, open: Vec::new(), rows_read: 0 })
    }

    pub fn next_rows(&mut self) -> Result<Option<Rows>, String> {
        let damaged = |cause: &str| Err(ParquetError::General(cause.into()));
        guarded(|| {
            loop {
                let columns =
                    self.open.iter_mut().map(|(reader, column)| read_cells(reader, column));
                let columns = columns.collect::<Result<Vec<_>, _>>()?;
                let len = columns.first().map_or(0, Vec::len);
                if columns.iter().any(|cells| cells.len() != len) {
                    return damaged("its columns differ in length");
                } else if len > 0 {
                    return Ok(Some(self.rows(columns, len)));
                } else if self.next_group < self.reader.num_row_groups() {
                    self.open_next_group()?;
                } else if self.rows_read as i64 == self.reader.metadata().file_metadata().num_rows()
                {
                    return Ok(None);
                } else {
                    return damaged("some rows are missing");
                }
            }
        })
    }

    fn rows(&mut self, own_columns: Vec<Vec<Value>>, len: usize) -> Rows {
        let mut own_columns = own_columns.into_iter();
        let columns = self.wanted.iter().filter_map(|origin| match origin {
            Origin::Column(_) => own_columns.next(),
            Origin::Folder(value) => Some(vec![value.clone(); len]),
        });
        let rows =
            Rows { first: self.rows_read + 1, columns: columns.collect(), figure: self.figure };
        self.rows_read += len as u64;
        rows
    }

    fn open_next_group(&mut self) -> Result<(), ParquetError> {
        let group = self.reader.get_row_group(self.next_group)?;
        self.open.clear();
        for origin in &self.wanted {
            if let &Origin::Column(at) = origin {
                let column = group.metadata().column(at).column_descr_ptr();
                self.open.push((group.get_column_reader(at)?, column));
            }
        }
        self.next_group += 1;
        Ok(())
    }
}

fn read_cells(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
) -> Result<Vec<Value>, ParquetError> {
    use ConvertedType::{DECIMAL, UINT_32, UINT_64};
    let (kind, scale) = (column.converted_type(), column.type_scale().max(0));
    let of_bytes = |bytes: ByteArray| match bytes.data() {
        [first, rest @ ..] if kind == DECIMAL => Value::Decimal(
            rest.iter().fold(i128::from(*first as i8), |it, &byte| {
                it.saturating_mul(256).saturating_add(byte.into())
            }),
            scale,
        ),
        _ => Value::Text(bytes),
    };
    let present = column.max_def_level();
    match reader {
        ColumnReader::ByteArrayColumnReader(it) => read_values(it, present, of_bytes),
        ColumnReader::FixedLenByteArrayColumnReader(it) => {
            read_values(it, present, |it| of_bytes(it.into()))
        }
        ColumnReader::Int32ColumnReader(it) if kind == UINT_32 => {
            read_values(it, present, |it| Value::Decimal((it as u32).into(), 0))
        }
        ColumnReader::Int64ColumnReader(it) if kind == UINT_64 => {
            read_values(it, present, |it| Value::Decimal((it as u64).into(), 0))
        }
        ColumnReader::Int32ColumnReader(it) => {
            read_values(it, present, |it| Value::Decimal(it.into(), scale))
        }
        ColumnReader::Int64ColumnReader(it) => {
            read_values(it, present, |it| Value::Decimal(it.into(), scale))
        }
        ColumnReader::FloatColumnReader(it) => {
            read_values(it, present, |it| Value::Float(it.into()))
        }
        ColumnReader::DoubleColumnReader(it) => read_values(it, present, Value::Float),
        _ => Err(ParquetError::General("a column has a type that cannot hold a rule".into())),
    }
}

/// `present` is the definition level of a value that is not null.
fn read_values<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    present: i16,
    cell: impl Fn(T::T) -> Value,
) -> Result<Vec<Value>, ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::with_capacity(ROWS_A_BATCH));
    let (rows, ..) = reader.read_records(ROWS_A_BATCH, Some(&mut levels), None, &mut values)?;
    let mut values = values.into_iter().map(cell);
    let is_present = |row: usize| levels.get(row).is_none_or(|&level| level == present);
    Ok((0..rows)
        .map(|row| is_present(row).then(|| values.next()).flatten().unwrap_or(Value::Null))
        .collect())
}
