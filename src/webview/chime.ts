const NOTES_HZ = [660, 880];
const NOTE_SECONDS = 0.15;

/** Two soft notes. The editor's API has no way to play a sound, and a remote host has no speaker. */
export function chime(): void {
  const audio = new AudioContext();
  NOTES_HZ.forEach((frequency, nth) => {
    const start = audio.currentTime + nth * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 2 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
  });
  setTimeout(() => void audio.close(), 1000 * NOTE_SECONDS * (NOTES_HZ.length + 2));
}
