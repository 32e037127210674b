//! The folders that hold content, and the files in them that the game does not use.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{
    Asset, Library,
    file_names::{has_ending, is_hidden_or_temporary, name_of, sibling_among},
};
use crate::{
    content::{
        Name,
        campaign::Campaign,
        car::CarFile,
        environment::Environment,
        error::suggestion,
        font::Font,
        highway::theme::Theme,
        icon::Icon,
        map::{MAP_ENDINGS, Mode, RUN_ENDING, SETS, TEMPLATES},
        model::ModelFile,
        music::Tune,
        name::one_line,
        rally::landscape::Landscape,
        rivals::{self, RivalsFile},
        sound, texture, tuning,
    },
    platform::files::{self, Entry},
};

/// The folders of a library's root that hold all its content folders.
pub const TOP_FOLDERS: [&str; 2] = ["assets", "maps"];

/// A folder that the game reads files from.
pub struct ContentFolder {
    /// From a library's root, such as `assets/models`.
    pub path: String,
    /// Each kind of file that it holds, as the endings that the kind may have. Earlier endings win.
    kinds: &'static [&'static [&'static str]],
    /// The only names that the game asks for, or empty if a file may have any name.
    fixed_names: Vec<&'static str>,
}

impl ContentFolder {
    pub fn all() -> Vec<Self> {
        let of_ron = |path: &str, fixed_names: &[&'static str]| Self {
            path: path.into(),
            kinds: &[&["ron"]],
            fixed_names: fixed_names.into(),
        };
        let mut folders = vec![
            of_ron(Campaign::FOLDER, &["campaign"]),
            of_ron(ModelFile::FOLDER, &[]),
            of_ron(Environment::FOLDER, &[]),
            of_ron(Font::FOLDER, &["overdraw"]),
            of_ron(Landscape::FOLDER, &[]),
            of_ron(CarFile::FOLDER, &[]),
            of_ron(Icon::FOLDER, &[]),
            of_ron(RivalsFile::FOLDER, &[rivals::FILE_NAME]),
            of_ron(SETS, &[]),
            of_ron(sound::SoundRecipe::FOLDER, &[]),
            of_ron(TEMPLATES, &Mode::ALL.map(Mode::name)),
            of_ron(Theme::FOLDER, &[]),
            of_ron(Tune::FOLDER, &[]),
            of_ron(tuning::FOLDER, &[]),
            Self {
                path: texture::TextureRecipe::FOLDER.into(),
                // A recipe may paint with the picture of its own name, so neither hides the other.
                kinds: &[&["ron"], &["png"]],
                fixed_names: Vec::new(),
            },
        ];
        folders.extend(Mode::ALL.map(|mode| Self {
            path: mode.folder(),
            kinds: &[MAP_ENDINGS, &[RUN_ENDING]],
            fixed_names: Vec::new(),
        }));
        folders
    }

    pub fn endings(&self) -> Vec<&'static str> {
        self.kinds.concat()
    }
}

/// A file or folder that the game does not use, or could not on another system.
#[derive(Clone, Debug)]
pub struct Warning {
    pub path: PathBuf,
    message: String,
}

impl Warning {
    pub fn unused(path: impl Into<PathBuf>, reason: impl fmt::Display) -> Self {
        Self {
            path: path.into(),
            message: format!("not used: {reason}"),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}: {}", self.path.display(), self.message);
        f.write_str(&one_line(&text))
    }
}

/// A warning for everything under `assets/` and `maps/` that is not used, but for hidden and temporary files.
///
/// A file that one of an earlier root overrides is not reported, since that is what roots are for.
pub fn audit(library: &Library) -> Vec<Warning> {
    let mut audit = Audit {
        library,
        folders: &ContentFolder::all(),
        warnings: Vec::new(),
    };
    for root in &library.roots {
        for top in TOP_FOLDERS {
            audit.top_folder(root, top);
        }
    }
    audit.warnings
}

struct Audit<'a> {
    library: &'a Library,
    folders: &'a [ContentFolder],
    warnings: Vec<Warning>,
}

impl Audit<'_> {
    /// Looks through `assets/` or `maps/`, which should hold only content folders.
    fn top_folder(&mut self, root: &Path, top: &str) {
        let prefix = format!("{top}/");
        let known: BTreeMap<&str, &ContentFolder> = self
            .folders
            .iter()
            .filter_map(|folder| Some((folder.path.strip_prefix(&prefix)?, folder)))
            .collect();

        for entry in self.visible_entries(&root.join(top)) {
            let name = file_name(&entry.path);
            match known.get(&*name) {
                Some(folder) if entry.is_folder() => self.content_folder(&entry.path, folder),
                _ => {
                    let names = Vec::from_iter(known.keys().copied());
                    let reason = format!(
                        "{top}/ is read only for its folders {}{}",
                        names.join(", "),
                        suggestion(&name, names.iter().copied())
                    );
                    self.warnings.push(Warning::unused(entry.path, reason));
                }
            }
        }
    }

    fn content_folder(&mut self, path: &Path, folder: &ContentFolder) {
        let entries = self.visible_entries(path);
        let maps = if folder.endings().contains(&RUN_ENDING) {
            self.library.names(&folder.path, MAP_ENDINGS)
        } else {
            BTreeSet::new()
        };

        // The names that are used, by their lower-case spelling.
        let mut used = BTreeMap::new();
        for entry in &entries {
            let name = match vet(entry, &entries, folder, &maps) {
                Ok(name) => name,
                Err(reason) => {
                    self.warnings.push(Warning::unused(&entry.path, reason));
                    continue;
                }
            };
            let twin = used.entry(name.to_lowercase()).or_insert(name.clone());
            if *twin != name {
                self.warnings.push(Warning {
                    path: entry.path.clone(),
                    message: format!(
                        "its name differs from `{twin}` only in case, so Windows and macOS would keep only one of them"
                    ),
                });
            }
        }
    }

    /// A missing folder is empty. One that cannot be listed gets a warning.
    fn visible_entries(&mut self, folder: &Path) -> Vec<Entry> {
        match files::list(folder) {
            Ok(mut entries) => {
                entries.retain(|entry| !is_hidden_or_temporary(&entry.path));
                entries
            }
            Err(error) => {
                if error.kind() != ErrorKind::NotFound && files::exists(folder) {
                    let reason = format!("it cannot be listed: {error}");
                    self.warnings.push(Warning::unused(folder, reason));
                }
                Vec::new()
            }
        }
    }
}

/// The name by which an entry of a content folder is used, or the reason that it is not.
fn vet(
    entry: &Entry,
    siblings: &[Entry],
    folder: &ContentFolder,
    maps: &BTreeSet<Name>,
) -> Result<Name, String> {
    let path = &entry.path;
    if entry.is_folder() {
        return Err(format!("folders within {} are not read", folder.path));
    }
    if !entry.is_file() {
        return Err("it is a broken link, a device or a pipe".into());
    }
    let Some(endings) = folder.kinds.iter().find(|kind| has_ending(path, kind)) else {
        let endings = folder.endings().join(" or .");
        return Err(format!("the files of {} end in .{endings}", folder.path));
    };

    let name = name_of(path)?;
    if !folder.fixed_names.is_empty() && !folder.fixed_names.contains(&&*name) {
        let names = folder.fixed_names.join(".ron, ");
        return Err(format!("only {names}.ron is read from {}", folder.path));
    }
    if has_ending(path, &[RUN_ENDING]) && !maps.contains(&name) {
        return Err(format!("there is no map `{name}` for it to be the run of"));
    }

    // Nothing can win over the usual spelling of the first ending, which saves a search for nearly every file.
    if path.extension() != Some(endings[0].as_ref())
        && let Some(winner) = sibling_among(siblings, path, endings)
        && winner != path
    {
        return Err(format!("{} is used in its place", file_name(winner)));
    }
    Ok(name)
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}
