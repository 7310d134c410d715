// The job of `parallel`, beside LOTUS.
import { besidePeer } from './support/python-peers.mjs';

export const measure = ({ sized, folder }) => besidePeer('LOTUS', { count: sized(2000), folder });
