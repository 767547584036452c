import type { VersionForm } from '../versions/forms/form.ts';
import * as forms from '../versions/forms/index.ts';

/** How one product writes its versions and editions, where the common scheme is not enough. */
export interface ProductRules {
  form?: VersionForm;
  /** Release lines with their own bounds: CPE editions, and how to tell that a version belongs to one. */
  lines?: Record<string, RegExp>;
  /** CPE editions that are really another product with other version numbers. */
  foreignEditions?: string[];
  /** What its versions look like, where that tells it from a popular package of the same name. */
  releases?: RegExp;
  /** Vendor names under which a CNA files parts of this product. */
  cnaVendors?: string[];
}

export interface ProductRow extends ProductRules {
  name: string;
  /** Every `vendor:product` under which this product is filed. */
  cpes: string;
  /** Other products whose flaws this one has too. */
  contains?: string;
  bitnami?: string;
  /** Names that mean this product, even when a package has them too. */
  aliases?: string;
  /** Further names that it goes by. A package of the same name answers first. */
  commands?: string;
}

/** Short slugs. Lists are separated by spaces. */
// prettier-ignore
export const PRODUCT_TABLE: Record<string, ProductRow> = {
  apache_activemq: { name: 'Apache ActiveMQ', cpes: 'apache:activemq', bitnami: 'activemq', aliases: 'activemq' },
  apache_axis: { name: 'Apache Axis', cpes: 'apache:axis' },
  apache_derby: { name: 'Apache Derby', cpes: 'apache:derby' },
  apache_httpd: { name: 'Apache HTTP Server', cpes: 'apache:http_server', bitnami: 'apache', aliases: 'httpd apache apache2' },
  apache_kafka: { name: 'Apache Kafka', cpes: 'apache:kafka', bitnami: 'kafka', aliases: 'kafka', form: forms.kafka },
  apache_pulsar: { name: 'Apache Pulsar', cpes: 'apache:pulsar' },
  argo_cd: { name: 'Argo CD', cpes: 'argoproj:argo_cd argoproj:argo-cd linuxfoundation:argo-cd linuxfoundation:argo_continuous_delivery', bitnami: 'argo-cd', aliases: 'argocd' },
  caddy: { name: 'Caddy', cpes: 'caddyserver:caddy' },
  calico: { name: 'Calico', cpes: 'projectcalico:calico tigera:calico tigera:calico_os' },
  cassandra: { name: 'Apache Cassandra', cpes: 'apache:cassandra', bitnami: 'cassandra' },
  cilium: { name: 'Cilium', cpes: 'cilium:cilium', bitnami: 'cilium' },
  consul: { name: 'HashiCorp Consul', cpes: 'hashicorp:consul', bitnami: 'consul' },
  containerd: { name: 'containerd', cpes: 'linuxfoundation:containerd containerd:containerd' },
  couchbase: { name: 'Couchbase Server', cpes: 'couchbase:couchbase_server couchbase:server' },
  couchdb: { name: 'Apache CouchDB', cpes: 'apache:couchdb', bitnami: 'couchdb' },
  curl: { name: 'curl', cpes: 'haxx:curl curl:curl daniel_stenberg:curl', contains: 'haxx:libcurl curl:libcurl libcurl:libcurl', commands: 'libcurl' },
  deno: { name: 'Deno', cpes: 'deno:deno denoland:deno' },
  docker_engine: { name: 'Docker Engine', cpes: 'docker:docker docker:engine mobyproject:moby moby:moby docker:docker/daemon', aliases: 'dockerd', commands: 'docker' },
  drupal: { name: 'Drupal', cpes: 'drupal:drupal', bitnami: 'drupal' },
  elasticsearch: { name: 'Elasticsearch', cpes: 'elastic:elasticsearch elasticsearch:elasticsearch', bitnami: 'elasticsearch' },
  envoy: { name: 'Envoy', cpes: 'envoyproxy:envoy cncf:envoy', bitnami: 'envoy' },
  erlang: { name: 'Erlang/OTP', cpes: 'erlang:erlang/otp erlang:otp erlang:erlang' },
  etcd: { name: 'etcd', cpes: 'etcd:etcd redhat:etcd etcd-io:etcd', bitnami: 'etcd' },
  fluentd: { name: 'Fluentd', cpes: 'fluentd:fluentd fluent:fluentd', bitnami: 'fluentd' },
  freeipa: { name: 'FreeIPA', cpes: 'freeipa:freeipa redhat:freeipa' },
  git: { name: 'Git', cpes: 'git-scm:git git:git git_project:git', bitnami: 'git' },
  gitea: { name: 'Gitea', cpes: 'gitea:gitea go-gitea:gitea gitea:open_source_git_server', bitnami: 'gitea' },
  gitlab: { name: 'GitLab', cpes: 'gitlab:gitlab', bitnami: 'gitlab' },
  glibc: { name: 'GNU C Library', cpes: 'gnu:glibc', commands: 'ldd libc' },
  gnutls: { name: 'GnuTLS', cpes: 'gnu:gnutls gnutls:gnutls' },
  go: { name: 'Go', cpes: 'golang:go', bitnami: 'golang', aliases: 'golang', cnaVendors: ['go_standard_library', 'go_toolchain'] },
  grafana: { name: 'Grafana', cpes: 'grafana:grafana', bitnami: 'grafana' },
  haproxy: { name: 'HAProxy', cpes: 'haproxy:haproxy', bitnami: 'haproxy' },
  hashicorp_vault: { name: 'HashiCorp Vault', cpes: 'hashicorp:vault', bitnami: 'vault', aliases: 'vault' },
  helm: { name: 'Helm', cpes: 'helm:helm', bitnami: 'helm' },
  hermes: { name: 'Hermes', cpes: 'facebook:hermes' },
  isc_bind: { name: 'ISC BIND', cpes: 'isc:bind isc:bind_9', aliases: 'bind bind9', lines: { supported_preview: /-s\d/ }, commands: 'named' },
  istio: { name: 'Istio', cpes: 'istio:istio' },
  jenkins: { name: 'Jenkins', cpes: 'jenkins:jenkins cloudbees:jenkins', bitnami: 'jenkins', lines: { lts: /^v?\d+\.\d+\.[1-9]/ } },
  jetty: { name: 'Eclipse Jetty', cpes: 'eclipse:jetty mortbay:jetty jetty:jetty', form: forms.jetty },
  keycloak: { name: 'Keycloak', cpes: 'redhat:keycloak keycloak:keycloak', bitnami: 'keycloak' },
  keydb: { name: 'KeyDB', cpes: 'snap:keydb', bitnami: 'keydb' },
  kibana: { name: 'Kibana', cpes: 'elastic:kibana elasticsearch:kibana', bitnami: 'kibana' },
  kube_apiserver: { name: 'Kubernetes API server', cpes: 'kubernetes:kube-apiserver kubernetes:apiserver', contains: 'kubernetes:kubernetes' },
  kubelet: { name: 'Kubelet', cpes: 'kubernetes:kubelet', contains: 'kubernetes:kubernetes' },
  linux_kernel: { name: 'Linux kernel', cpes: 'linux:linux_kernel linux:linux linux:kernel', aliases: 'linux kernel' },
  linux_pam: { name: 'Linux-PAM', cpes: 'linux-pam:linux-pam kernel:linux-pam' },
  log4j: { name: 'Apache Log4j', cpes: 'apache:log4j apache:log4j2 apache:log4j_core', aliases: 'log4j2 log4j-core' },
  logstash: { name: 'Logstash', cpes: 'elastic:logstash elasticsearch:logstash', bitnami: 'logstash' },
  mariadb: { name: 'MariaDB', cpes: 'mariadb:mariadb', bitnami: 'mariadb', commands: 'mariadbd', form: forms.mariadb },
  memcached: { name: 'Memcached', cpes: 'memcached:memcached', bitnami: 'memcached' },
  microsoft_exchange: { name: 'Microsoft Exchange Server', cpes: 'microsoft:exchange_server', form: forms.exchange },
  mit_kerberos: { name: 'MIT Kerberos', cpes: 'mit:kerberos_5 mit:kerberos', aliases: 'krb5', form: forms.kerberos },
  mongodb: { name: 'MongoDB', cpes: 'mongodb:mongodb mongodb:server', bitnami: 'mongodb', commands: 'mongod' },
  mosquitto: { name: 'Eclipse Mosquitto', cpes: 'eclipse:mosquitto' },
  mssql: { name: 'Microsoft SQL Server', cpes: 'microsoft:sql_server', contains: 'microsoft:sql_server_2016 microsoft:sql_server_2017 microsoft:sql_server_2019 microsoft:sql_server_2022 microsoft:sql_server_2025', form: forms.sqlServer },
  mysql: { name: 'MySQL', cpes: 'oracle:mysql mysql:mysql oracle:mysql_server mysql:mysql_server', bitnami: 'mysql', commands: 'mysqld', form: forms.mysql },
  nginx: { name: 'nginx', cpes: 'f5:nginx nginx:nginx f5:nginx_open_source igor_sysoev:nginx', bitnami: 'nginx', foreignEditions: ['plus', 'open_source_subscription'] },
  nodejs: { name: 'Node.js', cpes: 'nodejs:node.js joyent:node.js nodejs:nodejs nodejs:node', bitnami: 'node', aliases: 'node node.js' },
  openjdk: { name: 'OpenJDK', cpes: 'oracle:openjdk sun:openjdk oracle:jdk oracle:jre oracle:java_se sun:jdk sun:jre', bitnami: 'java', aliases: 'java jdk', commands: 'javac jre temurin corretto', form: forms.java },
  openldap: { name: 'OpenLDAP', cpes: 'openldap:openldap', bitnami: 'openldap' },
  openssh: { name: 'OpenSSH', cpes: 'openbsd:openssh openssh:openssh', commands: 'ssh sshd', form: forms.openssh },
  openssl: { name: 'OpenSSL', cpes: 'openssl:openssl openssl_project:openssl' },
  oracle_db: { name: 'Oracle Database', cpes: 'oracle:database_server oracle:database', form: forms.oracleDb },
  oracle_enterprise_manager_grid_control: { name: 'Oracle Enterprise Manager Grid Control', cpes: 'oracle:enterprise_manager_grid_control' },
  perl: { name: 'Perl', cpes: 'perl:perl larry_wall:perl', form: forms.perl },
  php: { name: 'PHP', cpes: 'php:php php_group:php', bitnami: 'php', aliases: 'php-cli php-fpm' },
  postgresql: { name: 'PostgreSQL', cpes: 'postgresql:postgresql', bitnami: 'postgresql', aliases: 'postgres', commands: 'psql' },
  python: { name: 'Python', cpes: 'python:python python:cpython python_software_foundation:python', bitnami: 'python', aliases: 'cpython python3', form: forms.python },
  rabbitmq: { name: 'RabbitMQ', cpes: 'vmware:rabbitmq pivotal_software:rabbitmq broadcom:rabbitmq_server rabbitmq:rabbitmq-server', bitnami: 'rabbitmq', foreignEditions: ['pivotal_cloud_foundry'] },
  redis: { name: 'Redis', cpes: 'redis:redis redislabs:redis', bitnami: 'redis', aliases: 'redis-server', commands: 'redis-cli' },
  ruby: { name: 'Ruby', cpes: 'ruby-lang:ruby yukihiro_matsumoto:ruby', bitnami: 'ruby' },
  runc: { name: 'runc', cpes: 'linuxfoundation:runc opencontainers:runc' },
  rust: { name: 'Rust', cpes: 'rust-lang:rust', commands: 'rustc' },
  samba: { name: 'Samba', cpes: 'samba:samba', commands: 'smbd' },
  solr: { name: 'Apache Solr', cpes: 'apache:solr', bitnami: 'solr' },
  spring_framework: { name: 'Spring Framework', cpes: 'vmware:spring_framework pivotal_software:spring_framework springsource:spring_framework pivotal:spring_framework' },
  sqlite: { name: 'SQLite', cpes: 'sqlite:sqlite', bitnami: 'sqlite', commands: 'sqlite3' },
  squid: { name: 'Squid', cpes: 'squid-cache:squid squid:squid', form: forms.squid },
  struts: { name: 'Apache Struts', cpes: 'apache:struts', aliases: 'struts2' },
  sudo: { name: 'sudo', cpes: 'sudo_project:sudo todd_miller:sudo gratisoft:sudo' },
  tekton: { name: 'Tekton Pipelines', cpes: 'linuxfoundation:tekton_pipelines tektoncd:pipeline' },
  tomcat: { name: 'Apache Tomcat', cpes: 'apache:tomcat', bitnami: 'tomcat' },
  traefik: { name: 'Traefik', cpes: 'traefik:traefik containous:traefik' },
  varnish: { name: 'Varnish Cache', cpes: 'varnish_cache_project:varnish_cache varnish-cache:varnish_cache varnish-software:varnish_cache varnish-cache:varnish varnish_cache_project:varnish', bitnami: 'varnish', commands: 'varnishd' },
  vmware_esxi: { name: 'VMware ESXi', cpes: 'vmware:esxi', aliases: 'esxi', form: forms.esxi },
  wordpress: { name: 'WordPress', cpes: 'wordpress:wordpress', bitnami: 'wordpress' },
  xz: { name: 'XZ Utils', cpes: 'tukaani:xz tukaani-project:xz', aliases: 'xz-utils liblzma' },
  zabbix: { name: 'Zabbix', cpes: 'zabbix:zabbix zabbix:zabbix_server' },
  zeromq: { name: 'ZeroMQ', cpes: 'zeromq:libzmq zeromq:zeromq', aliases: 'libzmq' },
  zlib: { name: 'zlib', cpes: 'zlib:zlib gnu:zlib' },
  zookeeper: { name: 'Apache ZooKeeper', cpes: 'apache:zookeeper', bitnami: 'zookeeper' },
};
