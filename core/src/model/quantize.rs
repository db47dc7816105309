//! Turns a node's vector into a label: the nearest centroid (eq. 3 of the GKNN paper).

/// The most centroids in one table.
pub const MAX_CENTROIDS: usize = 256;

/// A response as the quantizer sees it, in 8 bits.
#[inline]
pub fn coarse(response: u16) -> u8 {
    (response >> 7).min(255) as u8
}

/// The number of centroids in a table whose vectors have this length, if it is well formed.
pub fn count(centroids: &[u8], length: usize) -> Option<usize> {
    let count = centroids.len().checked_div(length)?;
    (count * length == centroids.len() && (1..=MAX_CENTROIDS).contains(&count)).then_some(count)
}

/// The position of the centroid nearest to `vector`. Ties go to the lowest.
#[inline]
pub fn nearest(mut centroids: &[u8], vector: &[u8]) -> u16 {
    let (mut best, mut least) = (0, u32::MAX);
    for position in 0..MAX_CENTROIDS as u16 {
        let Some((centroid, rest)) = centroids.split_at_checked(vector.len()) else {
            break;
        };
        centroids = rest;
        let square = |(&a, &b): (&u8, &u8)| (i32::from(a) - i32::from(b)).pow(2) as u32;
        let distance = centroid.iter().zip(vector).map(square).sum();
        if distance < least {
            (best, least) = (position, distance);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_go_to_the_lowest_centroid() {
        let centroids = [9, 9, 0, 2, 2, 0];
        assert_eq!(
            [[1, 1], [3, 0], [8, 8]].map(|vector| nearest(&centroids, &vector)),
            [1, 2, 0]
        );
    }
}
