/** A key or click this soon after a request appears was meant for something else. */
export const ACCEPT_DELAY_MS = 500;
