BEGIN TRANSACTION;
CREATE TABLE announcements (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	message TEXT, 
	level TEXT, 
	enabled BOOLEAN, 
	start_at TEXT, 
	end_at TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "announcements" VALUES(1,'a','Hello','info',1,'','',0,'message name');
CREATE TABLE api_tokens (
	id TEXT NOT NULL, 
	username TEXT, 
	user_type TEXT, 
	account_stamp TEXT, 
	created_at DATETIME, 
	expires_at DATETIME, 
	name TEXT, 
	digest TEXT, 
	last_used_at DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO "api_tokens" VALUES('pft_41ef9675676f9c33','admin','local','f9d7c66769778459348df5bf6b73f867eac7de42d526d3bfc3039847a138fd37','2027-01-04 13:55:39.900399','2027-04-04 13:55:39.900401','ci','65e5f90e7bd3b0cb34334a51d2e8e88c0ebc99f9aa889095a1b8ab742787371e',NULL);
CREATE TABLE appearance_defaults (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	default_theme TEXT, 
	default_theme_color TEXT, 
	default_forms_view TEXT, 
	default_timezone TEXT, 
	default_date_format TEXT, 
	default_language TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "appearance_defaults" VALUES(1,'dark','','','','','',1,'default_theme');
CREATE TABLE appearance_icon (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	icon TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "appearance_icon" VALUES(1,'',1,'icon');
CREATE TABLE appearance_links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	header_links JSON, 
	show_designer BOOLEAN, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "appearance_links" VALUES(1,'[]',0,1,'header_links');
CREATE TABLE appearance_logo (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	logo TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "appearance_logo" VALUES(1,'',1,'logo');
CREATE TABLE appearance_name (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	app_name TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "appearance_name" VALUES(1,'Forms',1,'app_name');
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	created_at DATETIME, 
	actor TEXT, 
	actor_type TEXT, 
	ip TEXT, 
	action TEXT, 
	target_type TEXT, 
	target TEXT, 
	outcome TEXT, 
	detail JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,'2027-01-04 13:55:38.539855',NULL,'system',NULL,'seed.apply','seed','/site/seed.yaml','success','{"created": ["secret store:vault", "credential:db", "database:cmdb", "runner:tower", "oauth2:sso", "repository:site", "label:Test", "syslog server:siem", "notification channel:chat", "group:ops", "user:kim", "announcement:a", "disclaimer:1"], "updated": ["ldap", "settings", "defaults", "logo", "icon", "name", "links", "ssh"], "released": [], "pruned": [], "adopted": ["ldap", "settings", "defaults", "logo", "icon", "name", "links"], "recloned": [], "unchanged": 0}');
INSERT INTO "audit" VALUES(2,'2027-01-04 13:55:39.207616','admin','local','127.0.0.1','auth.login','auth','admin','success','null');
INSERT INTO "audit" VALUES(3,'2027-01-04 13:55:39.241823','admin','local','127.0.0.1','job.launch','job','done','success','{"job": 1}');
INSERT INTO "audit" VALUES(4,'2027-01-04 13:55:39.883401','admin','local','127.0.0.1','job.launch','job','held','success','{"job": 2}');
INSERT INTO "audit" VALUES(5,'2027-01-04 13:55:39.890518','admin','local','127.0.0.1','schedule.create','schedule','yearly','success','null');
INSERT INTO "audit" VALUES(6,'2027-01-04 13:55:39.901515','admin','local','127.0.0.1','token.create','token','ci','success','{"days": 90}');
CREATE TABLE credentials (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	description TEXT, 
	credential_type TEXT, 
	user TEXT, 
	password TEXT, 
	host TEXT, 
	port INTEGER, 
	url TEXT, 
	is_database BOOLEAN, 
	db_type TEXT, 
	db_name TEXT, 
	secure BOOLEAN, 
	ignore_certs BOOLEAN, 
	ca_bundle TEXT, 
	client_cert TEXT, 
	client_key TEXT, 
	key_passphrase TEXT, 
	tenant_id TEXT, 
	issuer TEXT, 
	redirect_uri TEXT, 
	secret_store TEXT, 
	secret_ref TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "credentials" VALUES(1,'db','','database','svc','v1.gZ2T8DTpzqiu4XmV9corR/kH33Vz+KoQlb7CayWfNLiItc0s+g==','',NULL,'',1,'','',0,0,'','','','','','','','','',1,'name password user');
CREATE TABLE databases (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	credential TEXT, 
	description TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "databases" VALUES(1,'cmdb','db','',1,'credential name');
CREATE TABLE disclaimer_acceptances (
	id INTEGER NOT NULL, 
	username TEXT, 
	user_type TEXT, 
	version INTEGER, 
	text_digest TEXT, 
	accepted_at DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "disclaimer_acceptances" VALUES(1,'username 1: it''s "é€🔑" \ 
;','user_type 1: it''s "é€🔑" \ 
;',1,'text_digest 1: it''s "é€🔑" \ 
;','2999-03-01 09:30:01.123456');
CREATE TABLE disclaimers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	version INTEGER, 
	title TEXT, 
	text TEXT, 
	checkbox_label TEXT, 
	enabled BOOLEAN, 
	ask_again BOOLEAN, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (version)
);
INSERT INTO "disclaimers" VALUES(1,1,'','Terms','',0,0,0,'text version');
CREATE TABLE form_drafts (
	id TEXT NOT NULL, 
	owner TEXT, 
	state TEXT, 
	expires DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "form_drafts" VALUES('id 1: it''s "é€🔑" \ 
;','owner 1: it''s "é€🔑" \ 
;','v1.RS+5lix45LYztl9pRAavkC/WdgsFE1UtnSNOwWBtau/pd2Q7AFeLnjClilbTrJgTtxuXWeyPHcObEqg=','2999-03-01 09:30:01.123456');
CREATE TABLE form_results (
	id TEXT NOT NULL, 
	draft_id TEXT, 
	result TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "form_results" VALUES('id 1: it''s "é€🔑" \ 
;','draft_id 1: it''s "é€🔑" \ 
;','v1.frNWtJM8NfrSLbF2zFJe9oypXdkrJIRJsD3f+xRPcqCCkvTDkRkmfJvYSqP3018NV2ffrrBPK8MVpwRD');
CREATE TABLE groups (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	description TEXT, 
	users JSON, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "groups" VALUES(1,'admins','','["admin"]',0,'');
INSERT INTO "groups" VALUES(2,'ops','','["kim"]',0,'name users');
CREATE TABLE job_output (
	job_id INTEGER NOT NULL, 
	line BIGINT NOT NULL, 
	timestamp DATETIME, 
	output TEXT, 
	PRIMARY KEY (job_id, line), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_output" VALUES(1,0,'2027-01-04 13:55:39.832065','printed é
');
INSERT INTO "job_output" VALUES(1,1,'2027-01-04 13:55:39.834469','ok: [Playbook finished] with status (0)
');
INSERT INTO "job_output" VALUES(2,0,'2027-01-04 13:55:39.885089','APPROVE [held] ****************************************************************
');
CREATE TABLE job_results (
	job_id INTEGER NOT NULL, 
	"order" BIGINT NOT NULL, 
	task_number INTEGER, 
	play TEXT, 
	task TEXT, 
	action TEXT, 
	host TEXT, 
	status TEXT, 
	message TEXT, 
	start DATETIME, 
	seconds FLOAT, 
	PRIMARY KEY (job_id, "order"), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_results" VALUES(1,1099511627777,1,'play 1: it''s "é€🔑" \ 
;','task 1: it''s "é€🔑" \ 
;','action 1: it''s "é€🔑" \ 
;','host 1: it''s "é€🔑" \ 
;','status 1: it''s "é€🔑" \ 
;','message 1: it''s "é€🔑" \ 
;','2999-03-01 09:30:01.123456',3.33333333333333314829e-01);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	form TEXT, 
	target TEXT, 
	status TEXT, 
	user TEXT, 
	user_type TEXT, 
	job_type TEXT, 
	runner TEXT, 
	start DATETIME, 
	"end" DATETIME, 
	parent_id INTEGER, 
	owner TEXT, 
	approvers TEXT, 
	approval JSON, 
	decisions JSON, 
	step TEXT, 
	"commit" TEXT, 
	idempotency_key TEXT, 
	request_digest TEXT, 
	schedule_id INTEGER, 
	abortable BOOLEAN, 
	abort_requested BOOLEAN, 
	aborted_by TEXT, 
	form_limit INTEGER, 
	slot TEXT, 
	queue TEXT, 
	workflow TEXT, 
	node TEXT, 
	claim TEXT, 
	awx_id INTEGER, 
	awx_url TEXT, 
	output_chunks BIGINT, 
	output_lines BIGINT, 
	output_size BIGINT, 
	read_output BIGINT, 
	read_events BIGINT, 
	upload_ids JSON, 
	steps JSON, 
	notifications JSON, 
	credentials JSON, 
	awx_artifacts JSON, 
	extravars JSON, 
	raw_form_data JSON, 
	job_log TEXT, 
	launch TEXT, 
	submission TEXT
);
INSERT INTO "jobs" VALUES(1,'done','done','success','admin','local','ansible','','2027-01-04 13:55:39.239742','2027-01-04 13:55:39.834786',NULL,'local/admin',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,0,NULL,'playbooks','job-1799070939242881892-e53852d6','e5f4beea812a8efc','31eb7ea9e364aec9',NULL,NULL,2,2,50,11,0,NULL,NULL,NULL,'{}',NULL,'{"__playbook__": "done.yaml", "ansibleforms_user": {"username": "admin", "type": "local", "id": 1, "groups": ["local/admins"], "roles": ["admin", "public"], "options": {"showJobs": true, "showDebugButtons": true, "showExtravars": true, "showArtifacts": true, "allowVerboseMode": true, "allowStoredJobs": true, "allowPlannedJobs": true, "allowLogin": true, "allowJobDeletion": true, "allowFileUploads": true, "showSettings": true, "showDesigner": true, "showLogs": true, "showAllJobLogs": true, "allowBackupOps": true, "allowJobRelaunch": true, "allowScheduledJobs": true, "showAuditLog": true, "manageAllJobs": true, "allowApiTokens": true, "extendedTokenExpiration": false, "admin": false, "showExtraVars": true, "enableLogin": true}}}','{}',NULL,'','v1.C8Ok08A1sBXIPRBHIU/iTTT8cwf/12nQmv9VbOuxf7jFA5emkf0qz9E1en8KoSEV8snNw1poTIWErVCX6TErSgMVCTxegorSqUNQ/4dkbjsfbfaa5P2Xv04VjJzzmTXkvGDZ27VEPoaLCvi3UsFaHjpCSOD5FER32ZKYEQtG5hvQ7ud3SA8AdA==');
INSERT INTO "jobs" VALUES(2,'held','held','approve','admin','local','ansible','','2027-01-04 13:55:39.882410',NULL,NULL,'local/admin','
admin
','{"message": "Sure?", "roles": ["admin"], "title": ""}',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,80,0,0,NULL,NULL,NULL,'{"login": "db"}',NULL,'{"__playbook__": "held.yaml", "__credentials__": {"login": "db"}, "pin": "**NOLOG**", "ansibleforms_user": {"username": "admin", "type": "local", "id": 1, "groups": ["local/admins"], "roles": ["admin", "public"], "options": {"showJobs": true, "showDebugButtons": true, "showExtravars": true, "showArtifacts": true, "allowVerboseMode": true, "allowStoredJobs": true, "allowPlannedJobs": true, "allowLogin": true, "allowJobDeletion": true, "allowFileUploads": true, "showSettings": true, "showDesigner": true, "showLogs": true, "showAllJobLogs": true, "allowBackupOps": true, "allowJobRelaunch": true, "allowScheduledJobs": true, "showAuditLog": true, "manageAllJobs": true, "allowApiTokens": true, "extendedTokenExpiration": false, "admin": false, "showExtraVars": true, "enableLogin": true}}}','{}',NULL,'v1.uXxi8GUZNj3h6rS/I4EGC3stZPat4QUGnf38heOt7PxpIxWeywRAzaz64v0SxVyLzy8LS03ug/hIycH1pyYgEBdHpxhVbvSCGYo9rDQ9t+rhLC06S7fbxcwWM/OgChJNbp1vU/N2oeRdfsfSkupHvJ+aSTNOVG6OpBpH74eGk78vULb5NolTabOvCoDW13F6EfxQiQnX8N587PaAlXBjoOiEziagcgEVKAc3bsK3xdPQ6StqOnBPALTdtqAazd//wfvXJd+slxxo9QKPO2daTN0vlwAFiZfIsBYyUwyUhKPgACvmqFx6Xqo0UlBhxfEjt+8UIbuSM9/8feTlfOtW+oCq8xqp27u9f8R/ps2uH+uzekitg3FOYcZxNk+znEXdQpCAwnxBHQg3S7nANnpp63OjQxpcF9Rlp/hv5cFxBFX1t3qlE/7tSeLubm3RIEZViR6lXyuArnHqMWbiP1feb+AET+w5pbQr19dfAVjGXiDlicwAWYjaonVSW5JFF2Brn78a4qFHQ3HwOucgENMEegBPKJ4TKtkk41FJbKrMihQhVzAEsuIMhJP/pvEhg+5pbMAZFUM5u8dknQvpjembh2Uwh9V0cPT2bVRfEm001aTsqg39WSEETCVMwZXuQJXhvfvE+VfcLgovo4TddvaSSnLqzMMIeFwicwG0U8j21iQ1aDCYzCt9ds2SHQAHQpVHjIxe7qbp0Haz58qDMW+QUhXVscLOiNEgjPm+LPoKjMVW+38AlWDTVEJTR1duyTEOiN5HzM1pCtJB0WxbuePZ01kC3JOy4Bq6hL4cRRHXUHZYyXRb9SGaRJqknr2pk7vfFBOqfvlefL8UEXIJGLFYHjqXLURWB7yHE78NIa27y2+3jNSBHj2ES2STng4U9TTc4owfg9MEMtuA75yAu/RNCHntF28v5aLrsF7D8ArvBxfSlI/iCZHirJ8PkgrahfRTbS606GUJVSw2fGIFEHfbd13TjWtLXc+SIK5aE/ihWmqyj349IwEzcGFeLf32AvSnRiIxUYl7geUPKZSzLQ0lAlTzBkwug+/hCQptoM/l998t1EtCq53xamJvuBelDKWNWv10GaGceTT5TcEmUvOFhzuwuO8nkeT2oaCpKkJ7RfCYefr0b7uH1jeM/7JeUux4bu3HfN6Dm6J61Rns+t/xQfELlMzxU9iPtj/1zaSparbf33nU+JtTcwxsJtMW0DG0ERzbyfEUCEwJxZqXESge/PGqYR9tIGwZY7r5XBil0cTvZSp6lz8Qec1o6+7qi3yotKIeR1kQgoJHy84HJTeQVZrRTysOeWI+pkMJ8ALCeRcDdlZj2CTG0bnWJLzzM9e2/t11NscKWt/KY7aJ5GsSvM1wZe/oVzyWsAT7JoLByHVjR5+QLqDl7a6S8Zv+5qlaVKS033H1l32qxlNvDqEJpEJuzSIyddH48gK1nerkj6IXSKYGY0Terff87R6VlrmS+U6J3vJQ/VmqlbP1wWylu7yEMvPzoI2VOBXcMeMWWLDD/D3RAusO7nGpmpqm8ybsUkGdj/KmTn3ty0gRdZjIpXwO767vHPlPsg/JP2BlMcM+aXlYn6lT8ODs0qzP0hTp5aMAD4EBBb0pEFkYTZl1SKlFH01299+rUrlGbF3iurLp74wjvjxMOZsAktqsbgzQFLxBFeqcYT6MvOfhb5Osv9M3fdAuqXQNorcpgoVBGoq5MpUlQ9C3QKW0QfsZyfSVF3HQQ+4p7ADdt8G2Rl3JPWLDWxbBC4hG3NkkQJDgxM40pzoFtMEAy751W7iBu80FENLJZ/1ngvKMitVgpua2r6PRzz+YDr+9BGGKzomEQ7BOlAWcPrbp+dU41kj0QDiNm0Iit75SFZxxz+FXuoTS2/53eAR4wA8CGfi09PqxCZsJ+cgfAPSnAxyDr1weHjU3DTf+LLD3tGLoJL8hZpbLYl1COGOBj6VPvc8Kp9EkRe4w3nLgjHZDn1S6L3wuWfR89sRTAbH4jwDcy1K1vqxuMZ6ruK7ipTdn2nlcZHFP/j+2SI266JxcxFTlExVw8CmNJSf7ag0C8aAUQsnU7rakrvhFPwgHvmLrEuvw1xhqt6HoXPFcAmplxUTH8STLF6BymPNzujnLtRoo359A1tZ5iuTiKkcS+ZN2CU26slpvyeXkdxZcO8lM/+5Q9CRSi31AiRyJ41jgZhiGLIb4uKWMPqsKZThTRbtjn30Y1Ce7CQiO9KTMGIulvg1k3cpjOJiULkG/3VcFelqsy0f2TCVC/WVxbYjFJmZquH0sB26SfZ+VeleY7QK3dGyDRBJr3cf9RW/OvlYDf1ZeoDuZDIL20kPaZk56vrpC0eDvEPqJcza+TH/5rT2N3D0AF0WpUlvcGdrD5BzePTF96US55kCdHZi77u0ZcF9fzLaDyW747+nOahAa/qimdzTTj5PIKWhMtJlHZKKtAU8AyYvGmrlMgfiN65thyctHLnkqSjp7+cn9vIfSEq2dkNBj7N+zOZuvgacIAuPYixeLwe5UxziCP0bDH6VAvmjJeskYyKjlvVGwsnUtz8Td9tlcSDvr97S+Q0ZlbB7O+jBHEkNSUCl+0mSCekKyCeiL2KtZZXRjFeSGYgMz1Rwb','v1.fdpWdP+99n+ZuCj5I9TxD9Z/c17u82yGuT95B3BhN4HXvvYVfzMxRnOvPcsujAVmnqICkgunQR43LBxIY2e9CB72gGUw8ZFFFAPzjBqhuKazlakzaHGLcvAurk6qi73TcA35FXG9h12/nWAWueA4i5rAh1UvkdG0FteXkYoWfuJyKF2BW6+z14vWN63mMrVUlO2yhUsqzy6JXwZ0Wa9Uwg6vusz0MOn67fWK2QKUjv31D4iymlPDIiWiGyA8SMQDh0d0WKKu');
CREATE TABLE labels (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	color TEXT, 
	enabled BOOLEAN, 
	position INTEGER, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "labels" VALUES(1,'Test','blue',1,0,1,'name');
CREATE TABLE ldap (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	enable BOOLEAN, 
	description TEXT, 
	server TEXT, 
	port INTEGER, 
	enable_tls BOOLEAN, 
	ignore_certs BOOLEAN, 
	cert TEXT, 
	ca_bundle TEXT, 
	credential TEXT, 
	bind_user_dn TEXT, 
	bind_user_pw TEXT, 
	search_base TEXT, 
	username_attribute TEXT, 
	mail_attribute TEXT, 
	groups_attribute TEXT, 
	groups_search_base TEXT, 
	group_class TEXT, 
	group_member_attribute TEXT, 
	group_member_user_attribute TEXT, 
	groupfilter TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "ldap" VALUES(1,0,'','127.0.0.1',NULL,0,0,'','','','','v1.6mllOrZRRcDu05W2jT1c4jZbp6RBo2V7tViHEeQ=','','sAMAccountName','','memberOf','','','','','',1,'bind_user_pw server');
CREATE TABLE nodes (
	id TEXT NOT NULL, 
	name TEXT, 
	role TEXT, 
	version TEXT, 
	state TEXT, 
	started_at DATETIME, 
	seen_at DATETIME, 
	capacity INTEGER, 
	queues JSON, 
	facts JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "nodes" VALUES('id 1: it''s "é€🔑" \ 
;','name 1: it''s "é€🔑" \ 
;','role 1: it''s "é€🔑" \ 
;','version 1: it''s "é€🔑" \ 
;','stopped','2999-03-01 09:30:01.123456','2999-03-01 09:30:01.123456',1,'[]','{}');
CREATE TABLE notification_channels (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	type TEXT, 
	description TEXT, 
	enabled BOOLEAN, 
	is_active BOOLEAN, 
	credential TEXT, 
	server TEXT, 
	port INTEGER, 
	secure BOOLEAN, 
	from_address TEXT, 
	send_through TEXT, 
	webhook_url TEXT, 
	chat_id TEXT, 
	api_url TEXT, 
	token_credential TEXT, 
	url TEXT, 
	method TEXT, 
	headers TEXT, 
	verify_tls BOOLEAN, 
	payload TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "notification_channels" VALUES(1,'chat','slack','',1,0,'','',NULL,0,'','graph','v1.OTwTKu7VV1niyU2qwrdU0SXoDtwtToyhX8In+x/9pyjHfMVTD7Fp4udNNf+OBA==','','','','','POST','',1,'',1,'name type webhook_url');
CREATE TABLE notification_failures (
	id INTEGER NOT NULL, 
	failed_at DATETIME, 
	target TEXT, 
	reason TEXT, 
	job_id BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "notification_failures" VALUES(1,'2999-03-01 09:30:01.123456','target 1: it''s "é€🔑" \ 
;','reason 1: it''s "é€🔑" \ 
;',1099511627777);
CREATE TABLE oauth2_providers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	provider TEXT, 
	description TEXT, 
	enable BOOLEAN, 
	client_id TEXT, 
	client_secret TEXT, 
	credential TEXT, 
	issuer TEXT, 
	tenant_id TEXT, 
	redirect_uri TEXT, 
	groupfilter TEXT, 
	auto_login BOOLEAN, 
	scope TEXT, 
	auth_url TEXT, 
	token_url TEXT, 
	userinfo_url TEXT, 
	extra TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "oauth2_providers" VALUES(1,'sso','oidc','',0,'c','v1.rtEGvLudKS1Ew4eM8tVjMutRGYzxLyQxHK+yMdw=','','http://127.0.0.1:1','','','',0,'','','','','',1,'client_id client_secret issuer name provider');
CREATE TABLE outside_users (
	id INTEGER NOT NULL, 
	username TEXT, 
	user_type TEXT, 
	subject TEXT, 
	facts JSON, 
	checked_at DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "outside_users" VALUES(1,'username 1: it''s "é€🔑" \ 
;','user_type 1: it''s "é€🔑" \ 
;','subject 1: it''s "é€🔑" \ 
;','{"text": "facts 1: it''s \"\u00e9\u20ac\ud83d\udd11\" \\ \r\n;", "list": [1.5, null, 1000000000000000000000000000000]}','2999-03-01 09:30:01.123456');
CREATE TABLE playforms_facts (
	name TEXT NOT NULL, 
	value JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "playforms_facts" VALUES('format',1);
INSERT INTO "playforms_facts" VALUES('key_proof','"v1.YiGxd+bES0edz5cixKRipWszZApbXnFvVd1WO4/Q66wip/Iikw=="');
INSERT INTO "playforms_facts" VALUES('revision',4);
INSERT INTO "playforms_facts" VALUES('seed_digest','"054057cb8a6fdc32c4157a20e62b4ac6937c66d33838b71859ab40112d4ba858"');
INSERT INTO "playforms_facts" VALUES('seed_variables','[]');
INSERT INTO "playforms_facts" VALUES('last_good_config_roles','"Y2F0ZWdvcmllczogW3tuYW1lOiBEZWZhdWx0LCBpY29uOiBiYXJzfV0Kcm9sZXM6IFt7bmFtZTogYWRtaW4sIGdyb3VwczogW2xvY2FsL2FkbWluc119LCB7bmFtZTogcHVibGljLCBncm91cHM6IFtdfV0K"');
INSERT INTO "playforms_facts" VALUES('last_good_config_categories','"Y2F0ZWdvcmllczogW3tuYW1lOiBEZWZhdWx0LCBpY29uOiBiYXJzfV0Kcm9sZXM6IFt7bmFtZTogYWRtaW4sIGdyb3VwczogW2xvY2FsL2FkbWluc119LCB7bmFtZTogcHVibGljLCBncm91cHM6IFtdfV0K"');
INSERT INTO "playforms_facts" VALUES('last_good_config_constants','"Y2F0ZWdvcmllczogW3tuYW1lOiBEZWZhdWx0LCBpY29uOiBiYXJzfV0Kcm9sZXM6IFt7bmFtZTogYWRtaW4sIGdyb3VwczogW2xvY2FsL2FkbWluc119LCB7bmFtZTogcHVibGljLCBncm91cHM6IFtdfV0K"');
CREATE TABLE repositories (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	uri TEXT, 
	description TEXT, 
	branch TEXT, 
	user TEXT, 
	password TEXT, 
	credential TEXT, 
	rebase_on_start BOOLEAN, 
	cron TEXT, 
	use_for_config BOOLEAN, 
	use_for_roles BOOLEAN, 
	use_for_categories BOOLEAN, 
	use_for_constants BOOLEAN, 
	use_for_forms BOOLEAN, 
	use_for_playbooks BOOLEAN, 
	use_for_vars_files BOOLEAN, 
	use_for_inventories BOOLEAN, 
	use_for_workflows BOOLEAN, 
	use_for_schedules BOOLEAN, 
	use_for_general BOOLEAN, 
	use_for_defaults BOOLEAN, 
	use_for_logo BOOLEAN, 
	use_for_icon BOOLEAN, 
	use_for_name BOOLEAN, 
	use_for_links BOOLEAN, 
	use_for_labels BOOLEAN, 
	use_for_announcements BOOLEAN, 
	use_for_disclaimer BOOLEAN, 
	use_for_ldap BOOLEAN, 
	use_for_sso BOOLEAN, 
	use_for_repositories BOOLEAN, 
	use_for_credentials BOOLEAN, 
	use_for_secret_stores BOOLEAN, 
	use_for_runners BOOLEAN, 
	use_for_notifications BOOLEAN, 
	use_for_chat_assistant BOOLEAN, 
	use_for_mcp BOOLEAN, 
	use_for_syslog BOOLEAN, 
	use_for_users BOOLEAN, 
	use_for_groups BOOLEAN, 
	use_for_databases BOOLEAN, 
	use_for_ssh BOOLEAN, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	status TEXT, 
	output TEXT, 
	head TEXT, 
	head_source TEXT, 
	UNIQUE (name)
);
INSERT INTO "repositories" VALUES(1,'site','file:///nowhere','','','','','',0,'',0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,'name uri','failed','',NULL,NULL);
CREATE TABLE runners (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	type TEXT, 
	description TEXT, 
	uri TEXT, 
	is_default BOOLEAN, 
	enabled BOOLEAN, 
	credential TEXT, 
	token TEXT, 
	use_credentials BOOLEAN, 
	username TEXT, 
	password TEXT, 
	ignore_certs BOOLEAN, 
	ca_bundle TEXT, 
	flavour TEXT, 
	project TEXT, 
	rte_mode TEXT, 
	rte_max_jobs INTEGER, 
	rte_cache_mb INTEGER, 
	rte_files TEXT, 
	rte_drain_seconds INTEGER, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "runners" VALUES(1,'tower','awx','','http://127.0.0.1:1',0,1,'','v1.vYkJXAbBSGhhb2SH3JpweFqXC+SlF2FT0Vz+sxQ=',0,'','',0,'','','','database',0,0,'transfer',0,1,'name token type uri');
CREATE TABLE schedule (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	form TEXT, 
	cron TEXT, 
	timezone TEXT, 
	one_time_run BOOLEAN, 
	run_at DATETIME, 
	paused BOOLEAN, 
	next_run DATETIME, 
	last_run DATETIME, 
	last_job_id INTEGER, 
	status TEXT, 
	output TEXT, 
	owner TEXT, 
	principal JSON, 
	upload_ids JSON, 
	extra_vars TEXT, 
	submission TEXT, 
	UNIQUE (name)
);
INSERT INTO "schedule" VALUES(1,'yearly','held','0 0 1 1 *','',0,NULL,1,NULL,NULL,NULL,NULL,NULL,'local/admin','{"username": "admin", "type": "local", "groups": ["local/admins"], "email": "", "id": 1, "aliases": []}','[]','v1.e2Kt+Ba4DVqqJlG4a3q0FPYWggd40dRXsxXRcmo9U/6LY4KtcNrYI4OzO0o=','');
CREATE TABLE secret_stores (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	type TEXT, 
	description TEXT, 
	url TEXT, 
	credential TEXT, 
	token TEXT, 
	namespace TEXT, 
	kv_version INTEGER, 
	default_mount TEXT, 
	ignore_certs BOOLEAN, 
	ca_bundle TEXT, 
	client_cert TEXT, 
	client_key TEXT, 
	cache_ttl_seconds INTEGER, 
	extra JSON, 
	write_enabled BOOLEAN, 
	write_prefix TEXT, 
	app_id TEXT, 
	pvwa_url TEXT, 
	pvwa_credential TEXT, 
	pvwa_auth TEXT, 
	platform_id TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "secret_stores" VALUES(1,'vault','vault','','http://127.0.0.1:1','','v1.aY4nsQ2HRwCplut/777WEboqQMbdh+vxe7sQd0E=','',NULL,'',0,'','','',NULL,'{}',0,'','','','','cyberark','',1,'name token type url');
CREATE TABLE seed_applies (
	id INTEGER NOT NULL, 
	at DATETIME, 
	"trigger" TEXT, 
	actor TEXT, 
	digest TEXT, 
	result TEXT, 
	reason TEXT, 
	summary JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "seed_applies" VALUES(1,'2027-01-04 13:55:38.544448','boot','','054057cb8a6fdc32c4157a20e62b4ac6937c66d33838b71859ab40112d4ba858','applied','','{"created": ["secret store:vault", "credential:db", "database:cmdb", "runner:tower", "oauth2:sso", "repository:site", "label:Test", "syslog server:siem", "notification channel:chat", "group:ops", "user:kim", "announcement:a", "disclaimer:1"], "updated": ["ldap", "settings", "defaults", "logo", "icon", "name", "links", "ssh"], "released": [], "pruned": [], "adopted": ["ldap", "settings", "defaults", "logo", "icon", "name", "links"], "recloned": [], "unchanged": 0}');
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	username TEXT, 
	user_type TEXT, 
	account_stamp TEXT, 
	created_at DATETIME, 
	expires_at DATETIME, 
	refresh_id TEXT, 
	logout_url TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "sessions" VALUES('DizHM-berEv22wH821arlgTO','admin','local','f9d7c66769778459348df5bf6b73f867eac7de42d526d3bfc3039847a138fd37','2027-01-04 13:55:39.206717','2027-01-05 13:55:39.208448','2pPkN5nzgikmmotX','');
CREATE TABLE settings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	url TEXT, 
	mail_server TEXT, 
	mail_port INTEGER, 
	mail_secure BOOLEAN, 
	mail_username TEXT, 
	mail_password TEXT, 
	mail_from TEXT, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "settings" VALUES(1,'http://127.0.0.1:1','',NULL,0,'','','',1,'url');
CREATE TABLE sign_in_failures (
	subject TEXT NOT NULL, 
	failures INTEGER, 
	until DATETIME, 
	PRIMARY KEY (subject)
);
INSERT INTO "sign_in_failures" VALUES('subject 1: it''s "é€🔑" \ 
;',1,'2999-03-01 09:30:01.123456');
CREATE TABLE ssh (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	private_key TEXT, 
	known_hosts JSON, 
	managed BOOLEAN, 
	seeded_fields TEXT
);
INSERT INTO "ssh" VALUES(1,'','["# none"]',0,'known_hosts');
CREATE TABLE stored_jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	description TEXT, 
	form_name TEXT, 
	username TEXT, 
	form_data TEXT, 
	created_at DATETIME, 
	expires_at DATETIME, 
	UNIQUE (username, form_name, name)
);
INSERT INTO "stored_jobs" VALUES(1,'mine',NULL,'held','local/admin','{}','2027-01-04 13:55:39.894607',NULL);
CREATE TABLE syslog_servers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT, 
	description TEXT, 
	host TEXT, 
	port INTEGER, 
	protocol TEXT, 
	path TEXT, 
	level TEXT, 
	type TEXT, 
	app_name TEXT, 
	source TEXT, 
	receives TEXT, 
	enabled BOOLEAN, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	UNIQUE (name)
);
INSERT INTO "syslog_servers" VALUES(1,'siem','','',NULL,'udp4','','info','BSD','','','both',0,1,'enabled name');
CREATE TABLE upload_chunks (
	id INTEGER NOT NULL, 
	upload_id TEXT, 
	data BLOB, 
	PRIMARY KEY (id)
);
INSERT INTO "upload_chunks" VALUES(1,'upload_id 1: it''s "é€🔑" \ 
;',X'000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F606162636465666768696A6B6C6D6E6F707172737475767778797A7B7C7D7E7F808182838485868788898A8B8C8D8E8F909192939495969798999A9B9C9D9E9FA0A1A2A3A4A5A6A7A8A9AAABACADAEAFB0B1B2B3B4B5B6B7B8B9BABBBCBDBEBFC0C1C2C3C4C5C6C7C8C9CACBCCCDCECFD0D1D2D3D4D5D6D7D8D9DADBDCDDDEDFE0E1E2E3E4E5E6E7E8E9EAEBECEDEEEFF0F1F2F3F4F5F6F7F8F9FAFBFCFDFEFF');
CREATE TABLE uploads (
	id TEXT NOT NULL, 
	owner TEXT, 
	originalname TEXT, 
	mimetype TEXT, 
	size BIGINT, 
	uses INTEGER, 
	expires DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "uploads" VALUES('id 1: it''s "é€🔑" \ 
;','owner 1: it''s "é€🔑" \ 
;','originalname 1: it''s "é€🔑" \ 
;','mimetype 1: it''s "é€🔑" \ 
;',1099511627777,1,'2999-03-01 09:30:01.123456');
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	username TEXT, 
	type TEXT, 
	email TEXT, 
	description TEXT, 
	password TEXT, 
	blocked BOOLEAN, 
	managed BOOLEAN, 
	seeded_fields TEXT, 
	seeded_password TEXT, 
	UNIQUE (username)
);
INSERT INTO "users" VALUES(1,'admin','local','','','$argon2id$v=19$m=65536,t=3,p=4$VtM0mWH0ZNQJ9VDKGy2y8A$HXDcEDd/byVGiw05LDoxEtdXLiaUsMwIknU52dNu4GE',0,0,'',NULL);
INSERT INTO "users" VALUES(2,'kim','local','','','$argon2id$v=19$m=65536,t=3,p=4$U4Ml83Akhwru2sPXhDPwiA$jZbs7cDyZfQ3B47nvhaFhx7/iul3Q1xieBBRU67JkHI',0,0,'password username','v1.V7ruBKNO2au0Tgnryh/LUa1veSZu9mPtc4T4CtW7y4syILS3xvxGjgAbQfXANTQOyFLedMTeivWKd2rQCnkN1X+tmfbzg/WCb274Aevpc28hX4qvyPYtQiTwvrY=');
CREATE INDEX ix_api_tokens_username ON api_tokens (username);
CREATE INDEX ix_audit_created_at ON audit (created_at);
CREATE INDEX ix_disclaimer_acceptances_username ON disclaimer_acceptances (username);
CREATE INDEX ix_form_drafts_owner ON form_drafts (owner);
CREATE INDEX ix_form_results_draft_id ON form_results (draft_id);
CREATE INDEX ix_jobs_by_form_and_status ON jobs (form, status, id);
CREATE INDEX ix_jobs_parent_id ON jobs (parent_id);
CREATE INDEX ix_jobs_by_owner ON jobs (owner, id);
CREATE INDEX ix_jobs_end ON jobs ("end");
CREATE INDEX ix_jobs_by_user ON jobs (user, id);
CREATE INDEX ix_jobs_by_form ON jobs (form, id);
CREATE UNIQUE INDEX ix_jobs_idempotency_key ON jobs (idempotency_key);
CREATE INDEX ix_jobs_by_slot ON jobs (slot, form, id);
CREATE INDEX ix_jobs_by_status ON jobs (status, id);
CREATE INDEX ix_outside_users_username ON outside_users (username);
CREATE INDEX ix_schedule_next_run ON schedule (next_run);
CREATE INDEX ix_sessions_username ON sessions (username);
CREATE INDEX ix_upload_chunks_upload_id ON upload_chunks (upload_id);
CREATE INDEX ix_uploads_expires ON uploads (expires);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',2);
INSERT INTO "sqlite_sequence" VALUES('groups',2);
INSERT INTO "sqlite_sequence" VALUES('secret_stores',1);
INSERT INTO "sqlite_sequence" VALUES('credentials',1);
INSERT INTO "sqlite_sequence" VALUES('databases',1);
INSERT INTO "sqlite_sequence" VALUES('runners',1);
INSERT INTO "sqlite_sequence" VALUES('oauth2_providers',1);
INSERT INTO "sqlite_sequence" VALUES('repositories',1);
INSERT INTO "sqlite_sequence" VALUES('labels',1);
INSERT INTO "sqlite_sequence" VALUES('syslog_servers',1);
INSERT INTO "sqlite_sequence" VALUES('notification_channels',1);
INSERT INTO "sqlite_sequence" VALUES('ldap',1);
INSERT INTO "sqlite_sequence" VALUES('settings',1);
INSERT INTO "sqlite_sequence" VALUES('appearance_defaults',1);
INSERT INTO "sqlite_sequence" VALUES('appearance_logo',1);
INSERT INTO "sqlite_sequence" VALUES('appearance_icon',1);
INSERT INTO "sqlite_sequence" VALUES('appearance_name',1);
INSERT INTO "sqlite_sequence" VALUES('appearance_links',1);
INSERT INTO "sqlite_sequence" VALUES('announcements',1);
INSERT INTO "sqlite_sequence" VALUES('disclaimers',1);
INSERT INTO "sqlite_sequence" VALUES('ssh',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',2);
INSERT INTO "sqlite_sequence" VALUES('schedule',1);
INSERT INTO "sqlite_sequence" VALUES('stored_jobs',1);
COMMIT;
