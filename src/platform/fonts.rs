//! The system's fonts, for letters that the game's own lacks. Nothing is read until a letter is asked for.
//!
//! `fontdb` lists them, `skrifa` fits an outline to the pixel grid, and `tiny-skia` fills it.

use std::sync::{LazyLock, OnceLock};

use bevy::math::IVec2;
use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    outline::{Engine, GlyphStyles, HintingInstance, HintingOptions, OutlinePen, Target},
};
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

/// Families that read well when small, which are tried before all others. Those for alphabets lead, since Japanese
/// fonts space Cyrillic and Greek widely. Japanese ones follow, since Chinese fonts shape some kanji differently.
const PREFERRED_FAMILIES: [&str; 13] = [
    "DejaVu Sans",
    "Noto Sans",
    "Liberation Sans",
    "Arial",
    "Noto Sans CJK JP",
    "Noto Sans JP",
    "Source Han Sans JP",
    "VL Gothic",
    "IPAGothic",
    "TakaoGothic",
    "Hiragino Sans",
    "Meiryo",
    "Yu Gothic",
];
/// A letter that is larger than this is taken to be damaged.
const MAX_EMS: f32 = 4.0;
/// A pixel is inked if the outline covers this much of it, out of 255. It is under half, to keep thin strokes.
const MIN_COVERAGE: u8 = 80;

static DATABASE: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    database
});

/// The plainest face of each family, in the order in which they are tried.
static FACES: LazyLock<Vec<Face>> = LazyLock::new(|| {
    let mut faces: Vec<&FaceInfo> = DATABASE.faces().collect();
    faces.sort_by_key(|info| (family_rank(info), family(info), oddness(info)));
    faces.dedup_by_key(|info| family(info));
    faces.into_iter().map(Face::new).collect()
});

/// One of the system's fonts.
pub struct Face {
    info: &'static FaceInfo,
    /// The letters that it has outlines for, in order.
    letters: OnceLock<Vec<char>>,
    /// What the hinter knows of each glyph, which takes long to work out.
    styles: OnceLock<GlyphStyles>,
}

/// A letter in two colours.
#[derive(Default)]
pub struct Bitmap {
    /// Whether each pixel is inked, from the top left.
    pub rows: Vec<Vec<bool>>,
    /// Where its top left is from the pen, which is on the baseline. Down is positive.
    pub corner: IVec2,
    /// How far it moves the pen. It is the same at every size.
    pub advance_ems: f32,
}

impl Face {
    /// The best font that has a letter. The first call lists them all.
    pub fn with_letter(letter: char) -> Option<&'static Self> {
        FACES.iter().find(|face| face.has(letter))
    }

    fn new(info: &'static FaceInfo) -> Self {
        Self {
            info,
            letters: OnceLock::new(),
            styles: OnceLock::new(),
        }
    }

    pub fn name(&self) -> &'static str {
        family(self.info)
    }

    /// Its whole file, and its index among the faces in that.
    pub fn read(&self) -> Option<(Vec<u8>, u32)> {
        DATABASE.with_face_data(self.info.id, |bytes, index| {
            FontRef::from_index(bytes, index).ok()?;
            Some((bytes.to_vec(), index))
        })?
    }

    pub fn rasterise(&self, letter: char, pixels_per_em: i32) -> Option<Bitmap> {
        self.with_font(|font| {
            let id = font.charmap().map(letter)?;
            let outlines = font.outline_glyphs();
            let size = Size::new(pixels_per_em as f32);
            // The automatic hinter puts strokes on whole pixels, even in a font with no hints of its own.
            let styles = self.styles.get_or_init(|| GlyphStyles::new(&outlines));
            let options = HintingOptions {
                engine: Engine::Auto(Some(styles.clone())),
                target: Target::Mono,
            };
            let hinter = HintingInstance::new(&outlines, size, LocationRef::default(), options);
            let mut pen = PathPen(PathBuilder::new());
            outlines.get(id)?.draw(&hinter.ok()?, &mut pen).ok()?;

            let ink = match pen.0.finish() {
                Some(path) => fill(&path, MAX_EMS * pixels_per_em as f32)?,
                None => Bitmap::default(),
            };
            let metrics = font.glyph_metrics(Size::unscaled(), LocationRef::default());
            let em = font
                .metrics(Size::unscaled(), LocationRef::default())
                .units_per_em;
            let advance_ems = metrics.advance_width(id)? / f32::from(em);
            (advance_ems <= MAX_EMS).then_some(Bitmap { advance_ems, ..ink })
        })
    }

    fn has(&self, letter: char) -> bool {
        let letters = self
            .letters
            .get_or_init(|| self.with_font(outlined_letters).unwrap_or_default());
        letters.binary_search(&letter).is_ok()
    }

    fn with_font<T>(&self, read: impl FnOnce(&FontRef) -> Option<T>) -> Option<T> {
        DATABASE.with_face_data(self.info.id, |bytes, index| {
            read(&FontRef::from_index(bytes, index).ok()?)
        })?
    }
}

fn family(info: &FaceInfo) -> &str {
    info.families.first().map_or("", |(name, _)| name)
}

fn family_rank(info: &FaceInfo) -> usize {
    let name = family(info);
    let rank = PREFERRED_FAMILIES.iter().position(|&known| known == name);
    let is_sans = name.contains("Sans") || name.contains("Gothic");
    rank.unwrap_or(PREFERRED_FAMILIES.len() + usize::from(!is_sans))
}

/// How far a face is from its family's regular one.
fn oddness(info: &FaceInfo) -> impl Ord {
    (
        info.style != Style::Normal,
        info.stretch != Stretch::Normal,
        info.weight.0.abs_diff(Weight::NORMAL.0),
    )
}

/// A font of coloured pictures, such as emoji, has none.
fn outlined_letters(font: &FontRef) -> Option<Vec<char>> {
    font.outline_glyphs().format()?;
    let colour_glyphs = font.color_glyphs();
    let mappings = font.charmap().mappings();
    let plain = mappings.filter(|&(_, id)| id.to_u32() != 0 && colour_glyphs.get(id).is_none());
    let mut letters: Vec<char> = plain.filter_map(|(code, _)| char::from_u32(code)).collect();
    letters.sort_unstable();
    Some(letters)
}

fn fill(path: &Path, max_side: f32) -> Option<Bitmap> {
    let bounds = path.bounds().round_out()?;
    if bounds.width().max(bounds.height()) as f32 > max_side {
        return None;
    }
    let mut mask = Mask::new(bounds.width(), bounds.height())?;
    let to_corner = Transform::from_translate(-bounds.x() as f32, -bounds.y() as f32);
    mask.fill_path(path, FillRule::Winding, true, to_corner);

    let inked = |row: &[u8]| row.iter().map(|&cover| cover >= MIN_COVERAGE).collect();
    let rows = mask.data().chunks_exact(bounds.width() as usize);
    Some(Bitmap {
        rows: rows.map(inked).collect(),
        corner: IVec2::new(bounds.x(), bounds.y()),
        advance_ems: 0.0,
    })
}

/// Collects an outline, whose y is up, as a path whose y is down.
struct PathPen(PathBuilder);

impl OutlinePen for PathPen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, -y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, -y1, x, -y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, -y1, x2, -y2, x, -y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
