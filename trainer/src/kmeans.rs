//! k-means on vectors of bytes, assigning exactly as the core's quantizer does.

use gknn_core::internal::quantize::nearest;
use rand::Rng;

use crate::vector::Random;

/// Centroids that can be moved a step at a time, so that labels keep their meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Centroids {
    /// The length of a vector.
    width: usize,
    bytes: Vec<u8>,
}

fn distance(a: &[u8], b: &[u8]) -> u64 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2))
        .sum()
}

impl Centroids {
    /// Seeds `count` centroids by k-means++ and runs Lloyd's steps until they rest. Where there
    /// are fewer distinct vectors than that, some centroids repeat.
    pub fn fit(vectors: &[u8], width: usize, count: usize, random: &mut Random) -> Self {
        let rows: Vec<&[u8]> = vectors.chunks_exact(width).collect();
        let mut centroids = Self {
            width,
            bytes: Vec::new(),
        };
        let mut distances = vec![u64::from(u32::MAX); rows.len()];
        for _ in 0..count {
            let mut left = random.random_range(0..distances.iter().sum::<u64>().max(1));
            let drawn = distances
                .iter()
                .position(|&d| left.checked_sub(d).map(|rest| left = rest).is_none());
            let seed = rows[drawn.unwrap_or(0)];
            centroids.bytes.extend(seed);
            for (least, row) in distances.iter_mut().zip(&rows) {
                *least = distance(row, seed).min(*least);
            }
        }
        for _ in 0..30 {
            let before = centroids.clone();
            centroids.step(vectors, &before.assign(vectors));
            if centroids == before {
                break;
            }
        }
        centroids
    }

    /// Each vector's nearest centroid.
    pub fn assign(&self, vectors: &[u8]) -> Vec<u16> {
        assign(&self.bytes, self.width, vectors)
    }

    /// Moves each centroid to the mean of the vectors assigned to it, if there are any.
    pub fn step(&mut self, vectors: &[u8], labels: &[u16]) {
        let mut sums = vec![0u64; self.bytes.len()];
        let mut counts = vec![0u64; self.bytes.len() / self.width];
        for (vector, &label) in vectors.chunks_exact(self.width).zip(labels) {
            counts[usize::from(label)] += 1;
            let sums = &mut sums[usize::from(label) * self.width..];
            sums.iter_mut()
                .zip(vector)
                .for_each(|(sum, &value)| *sum += u64::from(value));
        }
        for (index, (byte, sum)) in self.bytes.iter_mut().zip(sums).enumerate() {
            let count = counts[index / self.width];
            *byte = (sum + count / 2)
                .checked_div(count)
                .map_or(*byte, |mean| mean as u8);
        }
    }

    /// The centroids, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

crate::vector::vectorized! {
    fn assign(centroids: &[u8], width: usize, vectors: &[u8]) -> Vec<u16> {
        let mut labels = Vec::with_capacity(vectors.len() / width);
        for vector in vectors.chunks_exact(width) {
            // A length known to the compiler makes the usual case a few vector instructions.
            labels.push(match <&[u8; 16]>::try_from(vector) {
                Ok(vector) => nearest(centroids, vector),
                Err(_) => nearest(centroids, vector),
            });
        }
        labels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn centroids_settle_on_the_clusters_and_keep_their_order_when_warm_started() {
        let vectors = [10, 10, 12, 14, 200, 0, 202, 4];
        let mut centroids = Centroids::fit(&vectors, 2, 2, &mut crate::vector::random(0, 0));
        let labels = centroids.assign(&vectors);
        assert_eq!(
            centroids.bytes()[2 * usize::from(labels[0])..][..2],
            [11, 12]
        );
        let moved = vectors.map(|value| value + 20);
        centroids.step(&moved, &centroids.assign(&moved));
        assert_eq!(centroids.assign(&moved), labels);
        assert_eq!(
            centroids.bytes()[2 * usize::from(labels[2])..][..2],
            [221, 22]
        );
    }
}
