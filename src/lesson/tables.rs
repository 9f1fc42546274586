//! Makes a lesson's tables: generated, typed in, read from a file, or built in.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::document::Place;
use super::outline::Locate;
use super::raw::{BuiltIn, Entry};
use super::reader::{Reader, Shared};
use super::{LocatedRecipe, Recipe};
use crate::data::{self, Column, MAX_VALUES, ReadOptions, Table};
use crate::descent::{Tables, word};
use crate::diagnostic::Diagnostic;
use crate::notation::{count, plural};

impl BuiltIn {
    pub fn read(self) -> Result<Table, Diagnostic> {
        let bytes: &[u8] = match self {
            Self::Penguins => include_bytes!("../../lessons/data/penguins.csv"),
            Self::Digits => include_bytes!("../../lessons/data/digits.csv"),
        };
        data::read_bytes(&word(&self), bytes, ReadOptions { separator: Some(b','), ..ReadOptions::default() })
    }
}

impl Recipe {
    /// How its file is to be read, unless its `encoding` is unknown.
    pub fn read_options(&self) -> Result<ReadOptions<'_>, Diagnostic> {
        let encoding = self.encoding.as_deref().map(data::encoding).transpose()?;
        Ok(ReadOptions { names: self.names.as_deref(), header: self.header, encoding, separator: None })
    }
}

impl Reader<'_> {
    /// Fills in the reader's tables, and returns the recipes with their files located.
    pub fn tables(
        &mut self,
        recipes: IndexMap<String, Recipe>,
        place: &Place,
        locate: Locate,
    ) -> IndexMap<String, LocatedRecipe> {
        let size = |recipe: &Recipe| {
            recipe.rows.unwrap_or(0).saturating_mul(recipe.generate.as_ref().map_or(0, IndexMap::len) as u64)
        };
        let total = recipes.values().map(size).fold(0, u64::saturating_add);
        let largest = recipes.iter().max_by_key(|(_, recipe)| size(recipe)).map(|(name, _)| name.clone());
        let (mut tables, mut located, mut held) = (Tables::new(), IndexMap::new(), 0);
        for (name, recipe) in &recipes {
            let place = place.get(name);
            let path = recipe.file.as_deref().map(locate);
            let too_large = total > MAX_VALUES as u64 && recipe.generate.is_some();
            if too_large && largest.as_ref() == Some(name) {
                let message =
                    format!("a lesson may generate at most {} values, not {}", count(MAX_VALUES as u64), count(total));
                self.error(&place.get("rows"), message, "use fewer rows");
            }
            // Many tables, each within the limit, could still fill the memory.
            let is_full = held > MAX_VALUES;
            if is_full && self.broken_tables.is_empty() {
                let message = format!("the tables before this one hold more than {} values", count(MAX_VALUES as u64));
                self.error(&place, message, "use fewer tables, or smaller ones");
            }
            match (!too_large && !is_full).then(|| self.table(recipe, path.as_deref(), &place)).flatten() {
                Some(table) => {
                    held += table.rows() * table.names().count();
                    tables.insert(name.clone(), Arc::new(table));
                }
                None => self.broken_tables.push(name.clone()),
            }
            located.insert(name.clone(), LocatedRecipe::new(recipe.clone(), path.as_deref()));
        }
        let references = self.lesson.references.clone();
        self.lesson = Arc::new(Shared { tables: Arc::new(tables), references, ..Shared::default() });
        located
    }

    fn table(&mut self, recipe: &Recipe, path: Option<&Path>, place: &Place) -> Option<Table> {
        let strays = [
            ("rows", recipe.rows.is_some() && recipe.generate.is_none(), "generate"),
            ("seed", recipe.seed.is_some() && recipe.generate.is_none(), "generate"),
            ("names", recipe.names.is_some() && recipe.file.is_none(), "file"),
            ("header", recipe.header.is_some() && recipe.file.is_none(), "file"),
            ("encoding", recipe.encoding.is_some() && recipe.file.is_none(), "file"),
        ];
        for (key, _, owner) in strays.into_iter().filter(|(_, stray, owner)| *stray && !place.get(owner).exists()) {
            let fault = Diagnostic::error(format!("`{key}` has no effect without `{owner}`")).help("remove it");
            self.faults.push(place.get(key).at_key(fault));
        }
        let made = match (&recipe.generate, &recipe.columns, path, recipe.builtin) {
            (Some(formulas), None, None, None) => return self.generated(recipe, formulas, place),
            (None, Some(columns), None, None) => return self.typed(columns, &place.get("columns")),
            (None, None, Some(path), None) => {
                let options = recipe.read_options().map_err(|fault| self.report(&place.get("encoding"), fault)).ok()?;
                data::read_file(path, options)
            }
            (None, None, None, Some(built_in)) => built_in.read(),
            (None, None, None, None) if !self.dropped.is_empty() => return None,
            _ => Err(Diagnostic::error("a table needs just one of `generate`, `columns`, `file` and `builtin`")
                .help("for a CSV file, write file = \"name.csv\"")),
        };
        made.map_err(|fault| self.report(&place.get("file"), fault)).ok()
    }

    fn generated(&mut self, recipe: &Recipe, formulas: &IndexMap<String, String>, place: &Place) -> Option<Table> {
        let Some(rows @ 1..) = recipe.rows.filter(|_| !formulas.is_empty()) else {
            if recipe.rows.is_some() || !place.get("rows").exists() {
                self.error(
                    &place.get("rows"),
                    "`generate` needs at least one column, and `rows` of at least 1",
                    "add rows = 100",
                );
            }
            return None;
        };
        let formulas = formulas.iter().map(|(name, formula)| (name.as_str(), formula.as_str()));
        let report = |faults: Vec<_>| {
            faults.into_iter().for_each(|(column, fault)| self.report(&place.get("generate").get(column), fault))
        };
        data::generate(rows as usize, recipe.seed.unwrap_or(0), formulas).map_err(report).ok()
    }

    fn typed(&mut self, columns: &IndexMap<String, Vec<Entry>>, place: &Place) -> Option<Table> {
        let before = self.faults.len();
        let Some((first, rows @ 1..)) = columns.first().map(|(name, entries)| (name, entries.len())) else {
            self.error(place, "this table has no values", "write it like columns = { x = [1, 2], y = [3, 5] }");
            return None;
        };
        let mut made = Vec::new();
        for (name, entries) in columns {
            if entries.len() != rows {
                let message =
                    format!("`{name}` has {}, but `{first}` has {rows}", plural(entries.len() as u64, "value"));
                self.error(&place.get(name), message, "give every column the same number; \"NA\" marks a gap");
            }
            if let Some(row) = Entry::first_misfit(entries) {
                self.error(
                    &place.get(name).item(row),
                    format!("`{name}` is a column of numbers, and this is not one"),
                    "write an ordinary number, or \"NA\" for a gap",
                );
            }
            let text = |entry: &Entry| match entry {
                Entry::Text(text) if !entry.is_gap() => Some(text.clone()),
                _ => None,
            };
            let number = |entry: &Entry| entry.number().unwrap_or(f64::NAN);
            made.push(match entries.iter().any(|entry| entry.number().is_some()) {
                true => Column::from_numbers(name, entries.iter().map(number).collect()),
                false => Column::from_text(name, entries.iter().map(text).collect()),
            });
        }
        (self.faults.len() == before).then(|| Table::new(made))
    }
}
