import { useLocation } from '../lib/router.tsx';
import { PageTitle } from '../parts/basics.tsx';
import { ExposureSearch } from '../parts/exposure-search.tsx';
import { ProjectList } from '../parts/project-list.tsx';
import { OneProject } from './project.tsx';

export function ProjectsPage() {
  const { query } = useLocation();
  const name = query.get('name')?.trim();
  if (name) return <OneProject key={name} name={name} />;
  return (
    <>
      <PageTitle title="Projects">What you run, and what is known against it today.</PageTitle>
      <ExposureSearch text={query.get('q')?.trim() ?? ''} />
      <ProjectList />
    </>
  );
}
