//! Images for flashing tools.

use ihex::Record;
use uftwo::{Block, Flags, Uf2File};

use crate::{Error, Result};

pub(super) const RP2040_FAMILY: u32 = 0xE48B_FF56;
pub(super) const RP2040_FLASH: u32 = 0x1000_0000;

const HEX_ROW_BYTES: usize = 16;
/// The format allows other sizes, but bootloaders take only whole, aligned pages of this one.
const UF2_PAGE_BYTES: usize = 256;

/// Intel HEX, with 32-bit addresses.
pub(super) fn hex(bytes: &[u8], address: u32) -> Result<Vec<u8>> {
    check_fit(bytes, address)?;
    let (mut records, mut written) = (Vec::new(), 0);
    while written < bytes.len() {
        let start = address + written as u32;
        if written == 0 || start as u16 == 0 {
            records.push(Record::ExtendedLinearAddress((start >> 16) as u16));
        }
        // Rows end at round addresses, so that none crosses into the next 64 KB.
        let end = bytes
            .len()
            .min(written + HEX_ROW_BYTES - start as usize % HEX_ROW_BYTES);
        records.push(Record::Data {
            offset: start as u16,
            value: bytes[written..end].to_vec(),
        });
        written = end;
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records)
        .map(String::into_bytes)
        .map_err(Error::input)
}

/// UF2, with the last page filled as erased flash is.
pub(super) fn uf2(bytes: &[u8], address: u32, family: u32) -> Result<Vec<u8>> {
    check_fit(bytes, address)?;
    if !(address as usize).is_multiple_of(UF2_PAGE_BYTES) {
        return Err(Error::usage(format_args!(
            "--address {address:#X} is not a multiple of {UF2_PAGE_BYTES}, as UF2 bootloaders need; use the start of a flash sector"
        )));
    }
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().next_multiple_of(UF2_PAGE_BYTES), 0xFF);
    let pages = padded.len() / UF2_PAGE_BYTES;
    let mut file = Uf2File::new();
    for (number, page) in padded.chunks(UF2_PAGE_BYTES).enumerate() {
        let mut block = Block::new(
            number,
            pages,
            page,
            address as usize + number * UF2_PAGE_BYTES,
        );
        block.flags = Flags::FamilyId;
        block.board_family_id_or_file_size = family;
        file.push_block(block);
    }
    Ok(file.to_bytes())
}

fn check_fit(bytes: &[u8], address: u32) -> Result<()> {
    if u64::from(address) + bytes.len() as u64 > 1 << 32 {
        return Err(Error::usage(format_args!(
            "at --address {address:#X}, the model's {} bytes would pass the end of the 32-bit address space",
            bytes.len()
        )));
    }
    Ok(())
}
