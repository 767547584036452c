import type { CheckResult } from '@assay/api';
import type { ResultContext } from '@assay/contracts';
import { Link } from '../lib/router.tsx';
import { Notice } from './basics.tsx';
import { kindOf, ListingLink, searchAddress } from './listing.tsx';
import { VerdictBadge } from './verdict.tsx';

/** They stand out beside a result that would otherwise be taken as the last word on the name. */
export function Namesakes({ result, context }: { result: CheckResult; context: ResultContext }) {
  const { namesakes, more_namesakes } = context;
  if (namesakes.length === 0) return null;
  const version = result.distribution ? undefined : result.version;
  const mayMislead = result.verdict !== 'block' && namesakes.some(({ verdict }) => verdict);
  return (
    <Notice tone={mayMislead ? 'warn' : 'plain'}>
      <strong>Others go by this name too.</strong> Each is judged by its own advisories, so the same software can get
      two answers. Check the one that you run.
      <ul class="namesakes" aria-label="Namesakes">
        {namesakes.map((other) => (
          <li class="listing">
            <span class="muted">{kindOf(other)}</span>
            <ListingLink listing={other} version={version} />
            {other.verdict && (
              <span>
                <VerdictBadge verdict={other.verdict} /> at {version}
              </span>
            )}
          </li>
        ))}
      </ul>
      {more_namesakes && (
        <Link to={searchAddress(result.product.replace(/^[^@].*[:/](?!v\d+$)/, ''))}>Search for more</Link>
      )}
    </Notice>
  );
}
