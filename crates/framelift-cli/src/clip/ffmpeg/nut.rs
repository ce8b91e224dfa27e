//! One stream of raw video in NUT, the one container that carries any of ffmpeg's pixel formats with exact times.
//!
//! After the NUT Open Container Format specification, version 3.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, Result, ensure};

use crate::clip::time::Exact;

const FILE_ID: &[u8] = b"nut/multimedia container\0";
const MAIN: u64 = 0x4e4d_7a56_1f5f_04ad;
const STREAM: u64 = 0x4e53_1140_5bf2_f9db;
const SYNCPOINT: u64 = 0x4e4b_e4ad_eeca_4569;
const INFO: u64 = 0x4e49_ab68_b596_ba78;
/// Every start code begins with this, and no frame does.
const PACKET_MARK: u8 = b'N';
/// A longer packet has a checksum of its header.
const SHORT_PACKET_BYTES: u64 = 4096;

const KEY: u64 = 1;
const CODED_PTS: u64 = 8;
const STREAM_ID: u64 = 16;
const SIZE_MSB: u64 = 32;
const CHECKSUM: u64 = 64;
const RESERVED: u64 = 128;
const HEADER_IDX: u64 = 1024;
const MATCH_TIME: u64 = 2048;
const CODED: u64 = 4096;

/// What the stream says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Names the pixel format.
    pub fourcc: Vec<u8>,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The shape of a pixel; zeros if it is not known.
    pub pixel_aspect: [u64; 2],
    /// What times are counted in.
    pub tick_s: Exact,
}

trait Fields: Read + Sized {
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Seven bits a byte, the highest first.
    fn number(&mut self) -> io::Result<u64> {
        let mut number = 0;
        loop {
            let [byte] = self.array()?;
            number = number << 7 | u64::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
        }
    }

    fn numbers(&mut self, count: u64) -> io::Result<Vec<u64>> {
        (0..count).map(|_| self.number()).collect()
    }

    fn text(&mut self) -> io::Result<Vec<u8>> {
        let (length, mut text) = (self.number()?, Vec::new());
        self.take(length).read_to_end(&mut text).map(|_| text)
    }
}

impl<R: Read> Fields for R {}

/// Signed numbers count 0, 1, -1, 2, -2 and so on.
fn signed(number: u64) -> i64 {
    let size = number.div_ceil(2) as i64;
    if number % 2 == 1 { size } else { -size }
}

/// What a frame's first byte stands for.
#[derive(Clone, Copy, Default)]
struct FrameCode {
    flags: u64,
    pts_delta: i64,
    size_step: u64,
    size_rest: u64,
    reserved: u64,
    elision: u64,
}

/// Reads what ffmpeg writes.
pub struct Reader<R> {
    /// The stream's header.
    pub header: Header,
    input: R,
    codes: Vec<FrameCode>,
    /// Beginnings that small frames leave out.
    elisions: Vec<Vec<u8>>,
    low_pts_bits: u64,
    last_pts: i64,
}

impl<R: BufRead> Reader<R> {
    /// Reads up to the first frame.
    pub fn new(mut input: R) -> Result<Self> {
        ensure!(input.array::<{ FILE_ID.len() }>()? == FILE_ID, "it is not NUT");
        let (header, codes, elisions) = Default::default();
        let mut reader = Self { header, input, codes, elisions, low_pts_bits: 0, last_pts: 0 };
        reader.read_packets()?;
        Ok(reader)
    }

    /// Returns whether a frame follows them.
    fn read_packets(&mut self) -> Result<bool> {
        while self.input.fill_buf()?.first() == Some(&PACKET_MARK) {
            let (code, length) = (u64::from_be_bytes(self.input.array()?), self.input.number()?);
            if length > SHORT_PACKET_BYTES {
                self.input.array::<4>()?;
            }
            let mut body = Vec::new();
            (&mut self.input).take(length).read_to_end(&mut body)?;
            let body = &mut &body[..body.len().saturating_sub(4)];
            match code {
                MAIN => self.read_main(body)?,
                STREAM => self.read_stream(body)?,
                SYNCPOINT => self.last_pts = body.number()? as i64,
                _ => {}
            }
        }
        Ok(!self.input.fill_buf()?.is_empty())
    }

    fn read_main(&mut self, body: &mut &[u8]) -> Result<()> {
        let [3, 1, _, 1, ticks @ (1..), seconds @ (1..)] = body.numbers(6)?[..] else {
            anyhow::bail!("it is not one stream in NUT version 3")
        };
        self.header.tick_s = Exact::new(ticks.into(), seconds.into());
        let mut code = FrameCode { size_step: 1, ..FrameCode::default() };
        self.codes.clear();
        while self.codes.len() < 256 {
            let (flags, count) = (body.number()?, body.number()?);
            let fields = body.numbers(count)?;
            let field = |place: usize| fields.get(place).copied();
            code = FrameCode {
                flags,
                pts_delta: field(0).map_or(code.pts_delta, signed),
                size_step: field(1).unwrap_or(code.size_step),
                size_rest: field(3).unwrap_or(0),
                reserved: field(4).unwrap_or(0),
                elision: field(7).unwrap_or(code.elision),
            };
            for step in 0..field(5).unwrap_or(code.size_step.saturating_sub(code.size_rest)).min(256) {
                self.codes.extend((self.codes.len() == usize::from(PACKET_MARK)).then(FrameCode::default));
                self.codes.push(FrameCode { size_rest: code.size_rest + step, ..code });
            }
        }
        let count = if body.is_empty() { 0 } else { body.number()? };
        self.elisions =
            [Ok(Vec::new())].into_iter().chain((0..count).map(|_| body.text())).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn read_stream(&mut self, body: &mut &[u8]) -> Result<()> {
        body.numbers(2)?;
        self.header.fourcc = body.text()?;
        self.low_pts_bits = body.numbers(5)?[1].min(32);
        body.text()?;
        self.header.size = [body.number()?.try_into()?, body.number()?.try_into()?];
        self.header.pixel_aspect = [body.number()?, body.number()?];
        Ok(())
    }

    /// Fills `samples` with the next frame, and returns its time; `None` at the end.
    pub fn read(&mut self, samples: &mut [u8]) -> Result<Option<Exact>> {
        if !self.read_packets()? {
            return Ok(None);
        }
        let input = &mut self.input;
        let [first] = input.array()?;
        let code = *self.codes.get(usize::from(first)).context("it has no main header")?;
        let flags = code.flags ^ if code.flags & CODED != 0 { input.number()? } else { 0 };
        let mut field = |flag| (flags & flag != 0).then(|| input.number()).transpose();
        field(STREAM_ID)?;
        let span = 1_i64 << self.low_pts_bits;
        self.last_pts = match field(CODED_PTS)?.map(|coded| coded as i64) {
            None => self.last_pts + code.pts_delta,
            Some(coded) if coded >= span => coded - span,
            Some(low_bits) => {
                let lowest = self.last_pts - (span - 1) / 2;
                lowest + (low_bits - lowest).rem_euclid(span)
            }
        };
        let length = code.size_rest + code.size_step * field(SIZE_MSB)?.unwrap_or(0);
        field(MATCH_TIME)?;
        let (elision, reserved) =
            (field(HEADER_IDX)?.unwrap_or(code.elision), field(RESERVED)?.unwrap_or(code.reserved));
        input.numbers(reserved)?;
        if flags & CHECKSUM != 0 {
            input.array::<4>()?;
        }
        ensure!(length == samples.len() as u64, "a frame has {length} bytes, and not {}", samples.len());
        let elided = self.elisions.get(elision as usize).filter(|_| length <= SHORT_PACKET_BYTES);
        elided.map_or(&[][..], Vec::as_slice).chain(input).read_exact(samples)?;
        Ok(Some(self.header.tick_s * i128::from(self.last_pts)))
    }
}

#[derive(Default)]
struct Packet(Vec<u8>);

impl Packet {
    fn numbers(mut self, numbers: &[u64]) -> Self {
        for &number in numbers {
            let more = (1..=number.max(1).ilog2() / 7).rev().map(|place| (number >> (7 * place)) as u8 | 0x80);
            self.0.extend(more.chain([number as u8 & 0x7f]));
        }
        self
    }

    fn text(self, text: &[u8]) -> Self {
        let mut packet = self.numbers(&[text.len() as u64]);
        packet.0.extend(text);
        packet
    }

    /// With the CRC of polynomial 0x104C11DB7, from zero.
    fn checked(mut self) -> Vec<u8> {
        let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7);
        let crc = self.0.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << 24, shift));
        self.0.extend(crc.to_be_bytes());
        self.0
    }

    fn under(self, start_code: u64) -> Vec<u8> {
        let body = self.checked();
        [Self(start_code.to_be_bytes().into()).numbers(&[body.len() as u64]).0, body].concat()
    }
}

/// Writes for ffmpeg to read from start to end.
pub struct Writer<W> {
    output: W,
    tick_s: Exact,
    last_pts: Option<u64>,
}

impl<W: Write> Writer<W> {
    /// One kind of frame, which spells out its time and its length.
    const FRAME_FLAGS: u64 = KEY | CODED_PTS | SIZE_MSB | CHECKSUM;

    /// Writes the headers. `rate` is the usual number of frames a second.
    pub fn new(mut output: W, header: &Header, rate: Exact) -> io::Result<Self> {
        let (version, streams, max_distance, time_bases) = (3, 1, 65536, 1);
        let main = Packet::default()
            .numbers(&[version, streams, max_distance, time_bases])
            .numbers(&[*header.tick_s.numer() as u64, *header.tick_s.denom() as u64])
            .numbers(&[Self::FRAME_FLAGS, 6, 0, 1, 0, 0, 0, 255])
            .numbers(&[0]);
        // With no low bits, a frame's coded time is its time plus one.
        let (low_pts_bits, max_pts_distance) = (0, 1);
        let stream = Packet::default()
            .numbers(&[0, 0])
            .text(&header.fourcc)
            .numbers(&[0, low_pts_bits, max_pts_distance, 0, 0])
            .text(&[])
            .numbers(&header.size.map(u64::from))
            .numbers(&header.pixel_aspect)
            .numbers(&[0]);
        let (whole_stream, is_text) = ([1, 0, 0, 0], 2);
        let info = Packet::default().numbers(&whole_stream).numbers(&[1]).text(b"r_frame_rate").numbers(&[is_text]);
        let info = info.text(format!("{}/{}", rate.numer(), rate.denom()).as_bytes());
        output.write_all(&[FILE_ID.into(), main.under(MAIN), stream.under(STREAM), info.under(INFO)].concat())?;
        Ok(Self { output, tick_s: header.tick_s, last_pts: None })
    }

    /// Writes a frame at the nearest tick to `time_s` that is later than the last frame's.
    pub fn write(&mut self, time_s: Exact, samples: &[u8]) -> io::Result<()> {
        let pts = ((time_s / self.tick_s).round().to_integer() as u64).max(self.last_pts.map_or(0, |last| last + 1));
        self.last_pts = Some(pts);
        let syncpoint = Packet::default().numbers(&[pts, 0]).under(SYNCPOINT);
        let frame = Packet(vec![0]).numbers(&[pts + 1, samples.len() as u64]).checked();
        self.output.write_all(&[syncpoint, frame].concat())?;
        self.output.write_all(samples)
    }
}
