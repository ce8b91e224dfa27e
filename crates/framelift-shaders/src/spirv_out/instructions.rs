//! SPIR-V as a list of instructions that can be edited.

use spirv::Op;

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;

pub struct Instruction {
    pub op: Op,
    pub operands: Vec<u32>,
}

impl Instruction {
    pub fn new(op: Op, operands: &[u32]) -> Self {
        Self { op, operands: operands.into() }
    }
}

pub struct Instructions {
    header: Vec<u32>,
    pub list: Vec<Instruction>,
}

impl Instructions {
    pub fn parse(words: &[u32]) -> Self {
        let (header, mut rest) = words.split_at(HEADER_WORDS);
        let mut list = Vec::new();
        while let Some(first) = rest.first() {
            let instruction;
            (instruction, rest) = rest.split_at((first >> 16) as usize);
            list.push(Instruction::new(Op::from_u32(first & 0xffff).expect("naga wrote it"), &instruction[1..]));
        }
        Self { header: header.into(), list }
    }

    pub fn new_id(&mut self) -> u32 {
        self.header[ID_BOUND] += 1;
        self.header[ID_BOUND] - 1
    }

    /// The ids whose debug names have this start.
    pub fn named(&self, start: &str) -> Vec<u32> {
        let spells =
            |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).take(start.len()).eq(start.bytes());
        self.list.iter().filter(|it| it.op == Op::Name && spells(&it.operands[1..])).map(|it| it.operands[0]).collect()
    }

    pub fn insert_before_first(&mut self, op: Op, instruction: Instruction) {
        let at = self.list.iter().position(|other| other.op == op).expect("every shader has one");
        self.list.insert(at, instruction);
    }

    /// Each instruction, with the place of its first operand among the words.
    pub fn placed(&self) -> impl Iterator<Item = (usize, &Instruction)> {
        self.list.iter().scan(HEADER_WORDS, |next, instruction| {
            let first_operand = *next + 1;
            *next = first_operand + instruction.operands.len();
            Some((first_operand, instruction))
        })
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = self.header.clone();
        for Instruction { op, operands } in &self.list {
            words.push((operands.len() as u32 + 1) << 16 | *op as u32);
            words.extend(operands);
        }
        words
    }
}
