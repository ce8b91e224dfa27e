// A frame works in the exposure that its history was stored with, and stores the next history with a newer one.
// So history never needs rescaling.
struct ExposureState {
    working: f32,
    next: f32,
}
