// The job of `parallel`, beside DocETL.
import { besidePeer } from './support/python-peers.mjs';

export const measure = ({ sized, folder }) => besidePeer('DocETL', { count: sized(2000), folder });
