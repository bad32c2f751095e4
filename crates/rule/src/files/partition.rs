//! Columns that a partitioned table keeps in its folders' names, as in `count=7/part-0.parquet`.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::percent_decode_str;

/// How Hive, Spark and Arrow spell a null there.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// Each column's value, by its name in lower case.
pub type Partition = BTreeMap<String, String>;

/// What the folders of a file's path say. The nearest folder with a name has the last word.
pub fn partition_of(file: &Path) -> Partition {
    let folders = file.parent().into_iter().flatten();
    let columns = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let value = |text| if text == NULL { String::new() } else { decoded(text) };
    columns.map(|(name, text)| (decoded(name).to_lowercase(), value(text))).collect()
}
