//! What both descents keep per point, in an order that follows the map.

use std::ops::ControlFlow;

use crate::forces::positions::{Vectors, inverse, spatial_order};
use crate::{Error, Map, Observer, Result};

/// A layout that the map is drawn towards, as in DREAMS: the loss is
/// (1 − λ) · the method's + c λ² · mean |y − α ỹ|², where α gives the layout the map's size.
#[derive(Debug, Clone, Copy)]
pub struct Anchor<'a> {
    /// ỹ, centered.
    pub layout: &'a Map,
    /// λ, from 0 to 1.
    pub strength: f64,
}

/// Up to this many points stay in cache in any order, so they are not renumbered as the map takes shape.
pub(super) const CACHED_POINTS: usize = 20_000;

pub(super) struct State {
    pub positions: Vectors,
    pub velocities: Vectors,
    /// Each coordinate's gain, or its mean squared gradient.
    pub scales: Vectors,
    /// The anchor's layout at unit length, or zeros.
    pub anchor: Vectors,
    strength: f64,
    /// Whether the forces do not sum to zero, so that the map has to be centered when it is read.
    pub drifts: bool,
    /// The caller's number for each point, and its inverse.
    pub order: Vec<u32>,
    pub ranks: Vec<u32>,
}

impl State {
    pub fn new(start: &Map, anchor: Option<Anchor>, scale: f32) -> Result<Self> {
        let positions = Vectors::from_map(start);
        let mut scales = positions.zeros_like();
        scales.values.fill(scale);
        let mut layout = positions.zeros_like();
        if let Some(anchor) = anchor {
            crate::error::require("global_strength", anchor.strength, 0.0..=1.0)?;
            crate::forces::check_map(anchor.layout)?;
            if (anchor.layout.rows(), anchor.layout.cols()) != (start.rows(), start.cols()) {
                return Err(Error::Input("the anchor and the start differ in shape".into()));
            }
            layout = Vectors::from_map(anchor.layout);
            let length = length(&layout).max(1e-30);
            layout.values.iter_mut().for_each(|value| *value /= length as f32);
        }
        let order: Vec<u32> = (0..start.rows() as u32).collect();
        let strength = anchor.map_or(0.0, |anchor| anchor.strength);
        Ok(Self {
            velocities: positions.zeros_like(),
            positions,
            scales,
            anchor: layout,
            strength,
            drifts: false,
            ranks: order.clone(),
            order,
        })
    }

    /// Makes neighbors in the map neighbors in memory.
    pub fn renumber(&mut self) {
        let previous = spatial_order(&self.positions);
        for vectors in [&mut self.positions, &mut self.velocities, &mut self.scales, &mut self.anchor] {
            *vectors = vectors.selected(&previous);
        }
        self.order = previous.iter().map(|&point| self.order[point as usize]).collect();
        self.ranks = inverse(&self.order);
    }

    /// λ, and the α that scales [`State::anchor`] to the map.
    pub fn anchoring(&self) -> (f64, f32) {
        (self.strength, if self.strength > 0.0 { length(&self.positions) as f32 } else { 0.0 })
    }

    /// The map in the caller's order.
    pub fn map(&self) -> Map {
        let mut positions = self.positions.selected(&self.ranks);
        if self.drifts {
            let (sums, count) = (positions.axis_sums(|value| value), positions.len() as f64);
            positions
                .values
                .iter_mut()
                .zip(sums.iter().cycle())
                .for_each(|(value, sum)| *value -= (sum / count) as f32);
        }
        positions.to_map()
    }

    /// Shows the map to the observer, if it asked for this step.
    pub fn show(&self, steps: usize, observer: &dyn Observer) -> ControlFlow<()> {
        match observer.snapshot_interval() {
            Some(interval) if steps.is_multiple_of(interval) => observer.snapshot(steps, &self.map()),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// The Euclidean norm of all the values.
pub(super) fn length(vectors: &Vectors) -> f64 {
    vectors.axis_sums(|value| value * value).iter().sum::<f64>().sqrt()
}
