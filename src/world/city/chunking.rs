//! Sorts what is to be built into chunks, so that those that come out alike are made once.

use bevy::math::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    cells::{CHUNK, CHUNK_BITS},
    floor::{CHUNK_TEXELS, Floor, Materials, Paint, Stroke},
    octagon::Octagon,
};
use crate::content::{Result, Source, planar::Ground};

/// The most times that orders may touch chunks, and the most distinct chunks that may come of them.
const MAX_TOUCHES: u64 = 8_000_000;
const MAX_CHUNKS: usize = 60_000;

pub fn lay_floor(
    strokes: &[Stroke],
    (paint, ground): (Paint, Ground),
    span: IVec2,
    materials: &Materials,
    source: &Source,
) -> Result<Floor> {
    let everywhere = Stroke::Fill(Octagon::rect(Vec2::splat(-64.0), Vec2::splat(4096.0), 0.0), paint, ground);
    let join = |stroke: &Stroke, corner: IVec2, list: &mut Vec<Stroke>| {
        // The border repeats to the horizon, so nothing else may mark it.
        let is_inside = (corner >> CHUNK_BITS).as_uvec2().cmplt(span.as_uvec2()).all();
        if let Some(stroke) =
            materials.localise(stroke, corner.max(IVec2::ZERO)).filter(|_| is_inside || *stroke == everywhere)
        {
            stroke.join(list);
        }
    };
    let all = [&[everywhere], strokes].concat();
    let (places, lists) =
        sort_into_chunks(&all, [IVec2::NEG_ONE, span + 1], |stroke| materials.bounds(stroke), join, source)?;
    let untextured = |stroke: &Stroke| {
        let plain = |paint| {
            if let Paint::Texture(index, _) = paint {
                Paint::Plain(materials.textures[usize::from(index)].plain)
            } else {
                paint
            }
        };
        match *stroke {
            Stroke::Fill(area, paint, ground) => Stroke::Fill(area, plain(paint), ground),
            Stroke::Band(ends, radius, paint, ground) => Stroke::Band(ends, radius, plain(paint), ground),
            other => other,
        }
    };
    let paint = |strokes: &Vec<Stroke>| {
        let (lights, plain) = (materials.light_chunk(strokes), strokes.iter().map(untextured).collect::<Vec<_>>());
        (materials.paint(strokes, &lights), materials.paint(&plain, &lights))
    };
    let mut texels = [Vec::new(), Vec::new()];
    let [textured, plain] = &mut texels;
    lists.par_iter().map(paint).unzip_into_vecs(textured, plain);
    Ok(Floor {
        span: span + 2,
        texels: texels.map(Vec::into_flattened),
        lights: places
            .iter()
            .map(|&chunk| materials.light_at(&lists[chunk as usize], IVec2::splat(CHUNK / 2)))
            .collect(),
        starts: places.into_iter().map(|chunk| chunk * CHUNK_TEXELS as u32).collect(),
    })
}

/// For each chunk between two, the number of its list of things to do; and those lists, each once.
pub fn sort_into_chunks<T: Clone + Eq + std::hash::Hash>(
    things: &[T],
    [first, end]: [IVec2; 2],
    bounds: impl Fn(&T) -> [IVec2; 2],
    join: impl Fn(&T, IVec2, &mut Vec<T>),
    source: &Source,
) -> Result<(Vec<u32>, Vec<Vec<T>>)> {
    let range = |thing: &T| {
        let [min, max] = bounds(thing);
        [(min >> CHUNK_BITS).clamp(first, end), ((max + CHUNK - 1) >> CHUNK_BITS).clamp(first, end)]
    };
    if things.iter().map(range).map(|[low, high]| (high - low).max(IVec2::ZERO).element_product() as u64).sum::<u64>()
        > MAX_TOUCHES
    {
        return Err(
            source.error(format!("the map's pieces cover more than the limit of {MAX_TOUCHES} chunks of 4 m in all"))
        );
    }
    let span = end - first;
    let mut lists = vec![Vec::new(); span.element_product() as usize];
    for thing in things {
        let [low, high] = range(thing);
        for chunk in (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| IVec2::new(x, z))) {
            join(thing, chunk * CHUNK, &mut lists[((chunk.y - first.y) * span.x + chunk.x - first.x) as usize]);
        }
    }
    let (mut known, mut distinct) = (FxHashMap::default(), Vec::new());
    let mut number = |list: Vec<T>| {
        *known.entry(list).or_insert_with_key(|list: &Vec<T>| {
            distinct.push(list.clone());
            distinct.len() as u32 - 1
        })
    };
    let places = lists.into_iter().map(&mut number).collect();
    if distinct.len() > MAX_CHUNKS {
        return Err(source.error(format!("the map has more than the limit of {MAX_CHUNKS} different chunks of 4 m")));
    }
    Ok((places, distinct))
}
