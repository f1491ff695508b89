# What a build's last phase changes, whatever the steps were.
set -euo pipefail
printf 'ENV_ID=%s\nTEMPLATE_ID=%s\nBUILD_ID=%s\n' "$template" "$template" "$build" >/.e2b

ensure_account user
grant_sudo user
mkdir -p /home/user /code /usr/local
if [ -d /etc/skel ]; then
	find /etc/skel/ -type f | while IFS= read -r file; do
		copy=/home/user/${file#/etc/skel/}
		[ -e "$copy" ] || { mkdir -p "${copy%/*}" && cp -a "$file" "$copy"; }
	done
fi
chown -R user:user /home/user
chmod -R 777 /usr/local /code
