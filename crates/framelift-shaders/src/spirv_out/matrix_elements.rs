//! Gives shaders the elements of a cooperative matrix, which SPIR-V can reach and naga cannot.
//!
//! A shader declares functions whose names start as these do, with any body:
//! `matrix_length(matrix) -> u32`, `matrix_element(matrix, index)`, `matrix_with_element(matrix, index, element)`
//! and `matrix_starting_with(matrix, first_element, ...)`.

use spirv::{Op, StorageClass};

use super::instructions::{Instruction, Instructions};

/// A function's result type and parameters, each a type and an id, make its instructions and the types that they need.
type Body = fn(&mut Instructions, u32, &[(u32, u32)]) -> (Vec<Instruction>, Vec<Instruction>);

pub fn fill_in(module: &mut Instructions) {
    for start in ["matrix_length", "matrix_element", "matrix_with_element"] {
        replace(module, start, reach_one);
    }
    replace(module, "matrix_starting_with", insert_each);
}

fn replace(module: &mut Instructions, name_start: &str, body: Body) {
    for function in module.named(name_start) {
        let opens = |it: &Instruction| it.op == Op::Function && it.operands[1] == function;
        let start = module.list.iter().position(opens).expect("it has a name");
        let result_type = module.list[start].operands[0];
        let parameters = module.list[start + 1..].iter().take_while(|it| it.op == Op::FunctionParameter);
        let parameters = Vec::from_iter(parameters.map(|it| (it.operands[0], it.operands[1])));
        let (body, types) = body(module, result_type, &parameters);
        let first = start + 1 + parameters.len();
        let end = first + module.list[first..].iter().position(|it| it.op == Op::FunctionEnd).expect("it ends");
        module.list.splice(first..end, body);
        types.into_iter().for_each(|pointer_type| module.insert_before_first(Op::Function, pointer_type));
    }
}

fn insert_each(
    module: &mut Instructions,
    matrix_type: u32,
    parameters: &[(u32, u32)],
) -> (Vec<Instruction>, Vec<Instruction>) {
    let (mut body, mut matrix) = (vec![Instruction::new(Op::Label, &[module.new_id()])], parameters[0].1);
    for (index, &(_, element)) in (0..).zip(&parameters[1..]) {
        let before = std::mem::replace(&mut matrix, module.new_id());
        body.push(Instruction::new(Op::CompositeInsert, &[matrix_type, matrix, element, before, index]));
    }
    body.push(Instruction::new(Op::ReturnValue, &[matrix]));
    (body, Vec::new())
}

fn reach_one(
    module: &mut Instructions,
    result_type: u32,
    parameters: &[(u32, u32)],
) -> (Vec<Instruction>, Vec<Instruction>) {
    let [label, result, variable, place, matrix_pointer, element_pointer] = [(); 6].map(|()| module.new_id());
    let ((matrix_type, matrix), local) = (parameters[0], StorageClass::Function as u32);
    let new = Instruction::new;
    let (mut body, mut types) = (vec![new(Op::Label, &[label])], Vec::new());
    if let Some(&(_, index)) = parameters.get(1) {
        let element = parameters.get(2);
        types.push(new(Op::TypePointer, &[matrix_pointer, local, matrix_type]));
        types.push(new(Op::TypePointer, &[element_pointer, local, element.map_or(result_type, |&(of, _)| of)]));
        body.push(new(Op::Variable, &[matrix_pointer, variable, local]));
        body.push(new(Op::Store, &[variable, matrix]));
        body.push(new(Op::AccessChain, &[element_pointer, place, variable, index]));
        body.extend(element.map(|&(_, element)| new(Op::Store, &[place, element])));
        body.push(new(Op::Load, &[result_type, result, if element.is_some() { variable } else { place }]));
    } else {
        body.push(new(Op::CooperativeMatrixLengthKHR, &[result_type, result, matrix_type]));
    }
    body.push(new(Op::ReturnValue, &[result]));
    (body, types)
}
