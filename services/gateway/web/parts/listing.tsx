import { TITLES } from '@assay/api';
import type { Listing } from '@assay/contracts';
import { Link } from '../lib/router.tsx';
import { Badge, type Tone } from './basics.tsx';

const MALWARE: Record<NonNullable<Listing['malware']>, { label: string; tone: Tone }> = {
  every_version: { label: 'Malware: every version', tone: 'bad' },
  name: { label: 'Known only as malware', tone: 'bad' },
  some_versions: { label: 'Some versions compromised', tone: 'warn' },
};

const address = (page: string, query: Record<string, string>) =>
  `/portal/${page}?${new URLSearchParams(query).toString()}`;

export const searchAddress = (q: string) => (q ? address('coverage', { q }) : '/portal/coverage');

const checkAddress = ({ name, ecosystem, purl }: Listing, version: string | undefined) =>
  address('check', purl ? { purl } : { product: name, ...(version && { version }), ...(ecosystem && { ecosystem }) });

export const kindOf = ({ ecosystem }: Listing) => (ecosystem ? `${TITLES[ecosystem]} package` : 'Product');

/** A name that leads to its check, with what a reader should know before following it. */
export function ListingLink({ listing, version }: { listing: Listing; version: string | undefined }) {
  const { name, ecosystem, title, releases, malware, no_data } = listing;
  return (
    <span class="listing">
      {releases ? name : <Link to={checkAddress(listing, version)}>{name}</Link>}
      {title && <span class="muted">{title}</span>}
      {releases && <span class="muted">in release</span>}
      {ecosystem &&
        releases?.map(({ release, purl }) => (
          <Link to={address('check', { purl })}>
            <span class="unseen">
              {name} on {TITLES[ecosystem]}{' '}
            </span>
            {release}
          </Link>
        ))}
      {malware && <Badge tone={MALWARE[malware].tone}>{MALWARE[malware].label}</Badge>}
      {no_data && <Badge tone="plain">No data loaded</Badge>}
    </span>
  );
}
