//! The cache of sprites that the highway and the rally bake from models, each the first time that it is needed.
//!
//! A sprite depends only on its key, its world and the settings, so what is in the cache never changes a picture.

use std::{
    hash::Hash,
    ops::Index,
    sync::{Arc, Weak},
};

use rustc_hash::FxHashMap;

/// What a renderer keeps in a [`SpriteCache`].
pub trait BakedSprite {
    /// Holds the models, textures and lights that it is baked from.
    type World;
    /// Whatever else all the sprites of a frame depend on.
    type Settings: Copy + Default + PartialEq;
    /// Whatever tells apart two sprites of one model at the same angles.
    type Variant: Copy + Eq + Hash;

    /// A cache that has grown past this is emptied before the next frame.
    const MAX_CACHE_BYTES: usize;

    fn bytes(&self) -> usize;
}

/// Names one sprite. Its angles are whole steps, of a size that the renderer chooses.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SpriteKey<Variant> {
    /// An index into the world's models.
    pub model: u32,
    /// Clockwise, seen from above.
    pub yaw: i16,
    /// Nose up.
    pub pitch: i16,
    /// To the left.
    pub roll: i16,
    pub variant: Variant,
}

/// Finds a sprite in its cache, until the next frame begins.
#[derive(Clone, Copy)]
pub struct SpriteId(usize);

pub struct SpriteCache<Sprite: BakedSprite> {
    /// A weak pointer keeps its address from being reused, so a reloaded world is never taken for this one.
    world: Weak<Sprite::World>,
    settings: Sprite::Settings,
    sprites: Vec<Sprite>,
    ids: FxHashMap<SpriteKey<Sprite::Variant>, SpriteId>,
    bytes: usize,
}

impl<Sprite: BakedSprite> Default for SpriteCache<Sprite> {
    fn default() -> Self {
        Self {
            world: Weak::new(),
            settings: Default::default(),
            sprites: Vec::new(),
            ids: FxHashMap::default(),
            bytes: 0,
        }
    }
}

impl<Sprite: BakedSprite> SpriteCache<Sprite> {
    /// Whether the last frame had this world and these settings.
    pub fn is_for(&self, world: &Arc<Sprite::World>, settings: Sprite::Settings) -> bool {
        self.world.as_ptr() == Arc::as_ptr(world) && self.settings == settings
    }

    /// Drops all the sprites if they were baked for another world or other settings, or if they take too much memory.
    pub fn begin_frame(&mut self, world: &Arc<Sprite::World>, settings: Sprite::Settings) {
        if !self.is_for(world, settings) || self.bytes > Sprite::MAX_CACHE_BYTES {
            self.world = Arc::downgrade(world);
            self.settings = settings;
            self.sprites.clear();
            self.ids.clear();
            self.bytes = 0;
        }
    }

    pub fn settings(&self) -> Sprite::Settings {
        self.settings
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn get(&self, key: &SpriteKey<Sprite::Variant>) -> Option<&Sprite> {
        self.ids.get(key).map(|&id| &self[id])
    }

    pub fn get_or_bake(
        &mut self,
        key: SpriteKey<Sprite::Variant>,
        bake: impl FnOnce() -> Sprite,
    ) -> SpriteId {
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let sprite = bake();
        let id = SpriteId(self.sprites.len());
        self.bytes += sprite.bytes();
        self.sprites.push(sprite);
        self.ids.insert(key, id);
        id
    }
}

impl<Sprite: BakedSprite> Index<SpriteId> for SpriteCache<Sprite> {
    type Output = Sprite;

    #[inline(always)]
    fn index(&self, SpriteId(index): SpriteId) -> &Sprite {
        &self.sprites[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes as many bytes as it says.
    struct Weight(usize);

    impl BakedSprite for Weight {
        type World = &'static str;
        type Settings = bool;
        type Variant = ();

        const MAX_CACHE_BYTES: usize = 100;

        fn bytes(&self) -> usize {
            self.0
        }
    }

    fn key(model: u32) -> SpriteKey<()> {
        SpriteKey {
            model,
            ..SpriteKey::default()
        }
    }

    #[test]
    fn a_sprite_is_baked_once_until_its_world_or_the_settings_change() {
        let world = Arc::new("coast");
        let reloaded = Arc::new("coast");
        let mut cache = SpriteCache::default();
        let mut bakes = 0;
        for (world, settings, bakes_so_far) in [
            (&world, true, 1),
            (&world, true, 1),
            (&world, false, 2),
            (&reloaded, false, 3),
        ] {
            cache.begin_frame(world, settings);
            cache.get_or_bake(key(0), || {
                bakes += 1;
                Weight(1)
            });
            assert_eq!(bakes, bakes_so_far);
        }
    }

    #[test]
    fn a_full_cache_keeps_its_sprites_until_the_frame_is_over() {
        let world = Arc::new("coast");
        let mut cache = SpriteCache::default();
        cache.begin_frame(&world, true);
        let first = cache.get_or_bake(key(0), || Weight(101));
        cache.get_or_bake(key(1), || Weight(5));
        assert_eq!((cache[first].0, cache.bytes()), (101, 106));

        cache.begin_frame(&world, true);
        assert!(cache.get(&key(0)).is_none() && cache.bytes() == 0);
    }
}
