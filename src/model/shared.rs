//! What two versions of a text have in common at their ends.

/// How many bytes two texts begin with alike.
pub fn shared_start(a: &[u8], b: &[u8]) -> usize {
    let same = 32 * a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0).take_while(|(a, b)| a == b).count();
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

/// Drops whole lines with which both texts begin and end. The first of the three is their shared beginning.
pub fn without_shared_ends<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8], &'a [u8]) {
    let head = shared_start(old, new);
    let head = memchr::memrchr(b'\n', &old[..head]).map_or(0, |at| at + 1);
    let (head, old, new) = (&old[..head], &old[head..], &new[head..]);
    let tail = 64 * old.rchunks_exact(64).zip(new.rchunks_exact(64)).take_while(|(a, b)| a == b).count();
    let tail = memchr::memchr(b'\n', &old[old.len() - tail..]).map_or(0, |at| tail - at - 1);
    (head, &old[..old.len() - tail], &new[..new.len() - tail])
}
